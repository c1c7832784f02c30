import { PROJECT } from "./scratch.ts";

/** Options that run a copy of the build, in which one Worker's code has been through `alter`. */
export function alteredBuild(s, worker, alter) {
  const lib = s.folder("copy/lib");
  for (const { name } of Deno.readDirSync(`${PROJECT}/dist/lib`)) {
    const from = `${PROJECT}/dist/lib/${name}`;
    if (name === "deno") Deno.symlinkSync(from, `${lib}/deno`);
    else Deno.copyFileSync(from, `${lib}/${name}`);
  }
  s.file(`copy/lib/${worker}.js`, alter(Deno.readTextFileSync(`${lib}/${worker}.js`)));
  return { wrap: ["sh"], program: s.file("copy/warrant", Deno.readTextFileSync(`${PROJECT}/dist/warrant`)) };
}
