// Sets up what `deno task start` needs: the desktop's packages, and a build that is not older than the source.
import { DESKTOP_PACKAGES, installPackages } from "./packages.ts";
import { DIST, exists, mustRun, ROOT } from "./project.ts";

const INPUTS = ["main.ts", "deno.json", "deno.lock", "src", "policy", "lang", "skills", "themes", "scripts"];

function lastChange(path: string): number {
  const { isDirectory, mtime } = Deno.statSync(path);
  const inside = isDirectory ? [...Deno.readDirSync(path)].map(({ name }) => lastChange(`${path}/${name}`)) : [];
  return Math.max(mtime!.getTime(), ...inside);
}

// Without them Warrant still works with another desktop, and says what is missing if it needs its own.
await installPackages(DESKTOP_PACKAGES);

const built = exists(`${DIST}/warrant`) ? lastChange(`${DIST}/warrant`) : 0;
if (INPUTS.some((input) => lastChange(`${ROOT}/${input}`) > built)) {
  await mustRun([Deno.execPath(), "task", "--quiet", "build"]);
}
