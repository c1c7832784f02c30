// What the guard adds to a command, in an ordinary project and a large one, and the speed of the mask.
import shapes from "../policy/secrets.json" with { type: "json" };
// @ts-types="@modelcontextprotocol/sdk/client"
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
// @ts-types="@modelcontextprotocol/sdk/client/stdio"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { Mask } from "../src/guard/mask.ts";
import { sleep } from "../src/base/waiting.ts";
import { ROOT } from "../scripts/project.ts";
import { output, report, scratchFolder, timed, WARRANT } from "./measure.ts";

const FILES_IN_A_FOLDER = 20;
/** The last is not curated, so it gets the sandbox of a command that may write. */
const COMMANDS = [["ls"], ["cat", "README.md"], ["git", "log", "-1"], ["touch", "README.md"]];

using scratch = scratchFolder();
const home = scratch.path;
Deno.mkdirSync(`${home}/.warrant`, { mode: 0o700 });
const controller = { preApproved: COMMANDS.map(([name]) => name) };
Deno.writeTextFileSync(`${home}/.warrant/config.json`, JSON.stringify({ controller }), { mode: 0o600 });

async function project(files: number): Promise<string> {
  const root = `${home}/project-${files}`;
  for (let file = 0; file < files; file++) {
    const number = Math.floor(file / FILES_IN_A_FOLDER);
    const folder = `${root}/part-${number % 50}/folder-${number}`;
    Deno.mkdirSync(folder, { recursive: true });
    Deno.writeTextFileSync(`${folder}/file-${file}.ts`, "");
  }
  for (const name of ["README.md", ".env"]) Deno.writeTextFileSync(`${root}/${name}`, "text\n");
  const git = ["git", "-C", root, "-c", "user.name=A", "-c", "user.email=a@example.com"];
  for (const args of [["init"], ["add", "README.md"], ["commit", "-m", "Start"]]) await output([...git, ...args], home);
  await sleep(2500); // The guard does not remember a folder that has only just changed.
  return root;
}

const rows: (string | number)[][] = [];
for (const files of [1000, 100_000]) {
  const root = await project(files);
  const limits = ["--allow", "shell", "--root", root];
  const find = await timed(7, () => output(["find", root, "-name", "absent"], root));
  const client = new Client({ name: "bench", version: "1" });
  const env = { HOME: home, PATH: "/usr/bin:/bin" };
  await client.connect(new StdioClientTransport({ command: WARRANT, args: ["mcp", ...limits], env, stderr: "ignore" }));
  for (const argv of COMMANDS) {
    const bare = await timed(31, () => output(argv, root));
    const served = await timed(31, async () => {
      const result = await client.callTool({ name: "machine_run", arguments: { argv } });
      if (result.isError) throw new Error(JSON.stringify(result));
    });
    const check = await timed(15, () => output([WARRANT, "policy", "check", ...limits, "--", ...argv], home));
    const exec = await timed(15, () => output([WARRANT, "exec", ...limits, "--", ...argv], home));
    rows.push([files, argv.join(" "), bare, served - bare, check, exec - check - bare, find]);
  }
  await client.close();
}
report("A command, in ms. `policy check` is Warrant's own start", [
  ["files", "", "bare", "a running guard adds", "policy check", "exec adds to both", "find"],
  ...rows,
]);

const filled = (text: string): string => text.repeat(Math.ceil(2e7 / text.length));
const texts = {
  code: filled(Deno.readTextFileSync(`${ROOT}/node_modules/zod/v4/core/schemas.js`)),
  prose: filled(Deno.readTextFileSync(`${ROOT}/LICENSE`)),
  base64: filled(crypto.getRandomValues(new Uint8Array(60_000)).toBase64()),
  "nothing but token=": filled("token="),
};
const speeds: (string | number)[][] = [];
for (const [name, text] of Object.entries(texts)) {
  const speedOn = async (length: number): Promise<number> =>
    length / 1000 / await timed(3, () => {
      const stream = new Mask(shapes).stream();
      for (let at = 0; at < length; at += 65_536) stream.push(text.slice(at, at + 65_536));
      stream.end();
    });
  speeds.push([name, await speedOn(2e6), await speedOn(2e7)]);
}
report("The mask, in MB/s", [["", "2 MB", "20 MB"], ...speeds]);
