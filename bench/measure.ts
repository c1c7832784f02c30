import { table } from "../src/base/output.ts";

export const WARRANT: string = Deno.env.get("WARRANT_BIN")!;

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[sorted.length >> 1]! + sorted[(sorted.length - 1) >> 1]!) / 2;
}

/** The median time of `work` in milliseconds, after one run that is not counted. */
export async function timed(runs: number, work: () => unknown, tidy?: () => unknown): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run <= runs; run++) {
    const started = performance.now();
    await work();
    times.push(performance.now() - started);
    await tidy?.();
  }
  return median(times.slice(1));
}

/** Runs a program with only `home` and `env` for an environment, and gives its stdout. It must succeed. */
export async function output(
  [program, ...args]: string[],
  home: string,
  env: Record<string, string> = {},
): Promise<string> {
  const whole = { HOME: home, PATH: "/usr/bin:/bin", ...env };
  const { success, stdout, stderr } = await new Deno.Command(program!, { args, env: whole, clearEnv: true, cwd: home })
    .output();
  if (!success) throw new Error(`${args.join(" ")}: ${new TextDecoder().decode(stderr)}`);
  return new TextDecoder().decode(stdout);
}

export function scratchFolder(): { path: string } & Disposable {
  const path = Deno.makeTempDirSync({ prefix: "bench" });
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}

export function report(title: string, rows: (string | number)[][]): void {
  const cell = (value: string | number): string =>
    typeof value === "string"
      ? value
      : value.toFixed(Number.isInteger(value) || value >= 100 ? 0 : value >= 10 ? 1 : 2);
  console.log(`\n${title}\n\n${table(rows.map((row) => row.map(cell)))}`);
}
