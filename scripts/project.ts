import { dirname } from "node:path";

export const ROOT: string = dirname(import.meta.dirname!);
export const DIST = `${ROOT}/dist`;
/** Large programs that tests and benchmarks install. */
export const CACHE: string = Deno.env.get("WARRANT_DEV_CACHE") ?? `${ROOT}/.cache`;

/** Runs a program in the project's folder, and ends this script if it fails. */
export async function mustRun(argv: string[], printsTo: "stdout" | "stderr" = "stderr"): Promise<void> {
  const [program, ...args] = argv;
  const child = new Deno.Command(program!, { args, cwd: ROOT, stdout: "piped", stderr: "inherit" }).spawn();
  await child.stdout.pipeTo(Deno[printsTo].writable, { preventClose: true });
  const { code } = await child.status;
  if (code === 0) return;
  console.error(`Failed with code ${code}: ${argv.slice(-6).join(" ")}`);
  Deno.exit(1);
}

/** The path of a program on PATH, or in the folders that only root usually has there. */
export function findProgram(name: string): string | undefined {
  return [...Deno.env.get("PATH")?.split(":") ?? [], "/usr/sbin", "/sbin"].map((folder) => `${folder}/${name}`).find(
    exists,
  );
}

export function exists(path: string): boolean {
  try {
    return Boolean(Deno.statSync(path));
  } catch {
    return false;
  }
}
