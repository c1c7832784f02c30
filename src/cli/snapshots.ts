// `warrant desktop snapshot`, and the commands that go with it. They work whether or not the desktop runs.
import type { Compartment } from "../base/compartment.ts";
import { homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { print, printJson, table } from "../base/output.ts";
import { oneLine } from "../base/text.ts";
import type { Snapshot } from "../desktop/system/snapshot_messages.ts";
import { Snapshots } from "../desktop/system/snapshots.ts";
import { type CommandLine, usageError } from "./flags.ts";

type Command = (line: CommandLine, compartment: Compartment) => Promise<void>;
/** Gives its result for `--json`, and in words. */
type Action = (snapshots: Snapshots, name: string) => Promise<[unknown, string]>;

export const SNAPSHOT_COMMANDS: Map<string | undefined, Command> = new Map([
  command("snapshot", "optional", async (snapshots, name) => {
    const made = await snapshots.create(name);
    return [made, t("snapshot.saved", { name: made.name, size: sizeOf(made) })];
  }),
  command("snapshots", "none", (snapshots) => {
    const all = snapshots.list();
    return Promise.resolve([all, all.length > 0 ? table(all.map(rowOf)) : t("snapshot.none")]);
  }),
  command("restore", "needed", async (snapshots, name) => {
    const previous = await snapshots.restore(name);
    return [{ restored: name, previous_state: previous }, t("snapshot.restored", { name, previous })];
  }),
  command("forget", "needed", async (snapshots, name) => {
    await snapshots.delete(name);
    return [{ deleted: name }, t("snapshot.deleted", { name })];
  }),
]);

function command(word: string, naming: "none" | "optional" | "needed", action: Action): [string, Command] {
  return [word, async (line, compartment) => {
    line.endsAfter(naming === "none" ? 1 : 2);
    line.allow(`desktop ${word}`, ["json"]);
    const name = line.words[1];
    if (naming === "needed" && name === undefined) throw usageError("snapshot.needsName", { word });
    const [value, words] = await action(new Snapshots(compartment.program("bwrap"), homePath(), "person"), name!);
    if (line.has("json")) printJson(value);
    else print(words);
  }];
}

function rowOf(snapshot: Snapshot): string[] {
  const { name, created, by, note = "" } = snapshot;
  return [name, `${created.slice(0, 19)}Z`, sizeOf(snapshot), t(`snapshot.by.${by}`), oneLine(note, 80)];
}

function sizeOf({ size_bytes }: Snapshot): string {
  return size_bytes < 1e6 ? `${Math.ceil(size_bytes / 1e3)} kB` : `${(size_bytes / 1e6).toFixed(1)} MB`;
}
