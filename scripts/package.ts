// `deno task package`: the bundle as an npm tarball, in dist/.
import manifest from "../package.json" with { type: "json" };
import { build } from "./build.ts";
import { DIST, mustRun } from "./project.ts";

/** Packs the build in dist/, and gives the tarball's path in `folder`. */
export async function pack(folder: string): Promise<string> {
  // The checkout names Deno as a peer, or Deno would install a second copy of itself there. A tarball is built already.
  const { scripts: _, peerDependencies: dependencies, ...rest } = manifest;
  const tarball = `${folder}/${manifest.name}-${manifest.version}.tgz`;
  const draft = Deno.makeTempDirSync();
  try {
    Deno.mkdirSync(`${draft}/package`);
    Deno.writeTextFileSync(`${draft}/package/package.json`, JSON.stringify({ ...rest, dependencies }, null, 2) + "\n");
    const files = ["LICENSE", "README.md", ...manifest.files].join(" ");
    const script = `export COPYFILE_DISABLE=1
      tar -cf - ${files} | tar --no-same-owner -xf - -C "$1/package" && tar -czf "$2" -C "$1" package`;
    await mustRun(["bash", "-o", "pipefail", "-c", script, "bash", draft, tarball]);
  } finally {
    Deno.removeSync(draft, { recursive: true });
  }
  return tarball;
}

if (import.meta.main) {
  await build();
  console.log(await pack(DIST));
}
