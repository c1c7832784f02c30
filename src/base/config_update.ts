import { applyEdits, findNodeAtLocation, modify, parseTree } from "jsonc-parser";
import { type Config, configPath, MAX_CONFIG_BYTES, readConfig } from "./config.ts";
import { holdLock, replaceFile } from "./durable.ts";
import { unlessMissing } from "./failure.ts";
import { markFolder } from "./format.ts";
import { readUserFile } from "./user_file.ts";

export type Edit = [path: string[], value: unknown];

const FORMATTING = { formattingOptions: { insertSpaces: true, tabSize: 2 } };

/**
 * Applies the edits that `decide` makes of the config as it stands under the lock, and gives what is then read back.
 * The text is edited in place, so comments and unknown keys stay. A broken file is left untouched.
 */
export async function updateConfig(home: string, decide: (config: Config) => Edit[]): Promise<Config> {
  markFolder(home);
  using _lock = await holdLock(`${home}/config.lock`);
  const config = await readConfig(home);
  const edits = decide(config);
  if (edits.length === 0) return config;

  const existing = unlessMissing(() => Deno.realPathSync(configPath(home)));
  let text = (existing && readUserFile(existing, MAX_CONFIG_BYTES).trim()) || "{}";
  for (const [path, value] of edits) {
    // A blank that stands where an object should cannot be edited into.
    const tree = parseTree(text) ?? parseTree("{}")!;
    const blank = path.keys().drop(1).map((depth) => path.slice(0, depth)).find((start) =>
      (findNodeAtLocation(tree, start)?.type ?? "object") !== "object"
    );
    if (blank) text = applyEdits(text, modify(text, blank, {}, FORMATTING));
    text = applyEdits(text, modify(text, path, value, FORMATTING));
  }
  replaceFile(existing ?? configPath(home), `${text}\n`);
  return await readConfig(home);
}
