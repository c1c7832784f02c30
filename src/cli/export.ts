import type { Compartment } from "../base/compartment.ts";
import { print } from "../base/output.ts";
import { askReader } from "./ask_reader.ts";
import { type CommandLine, wholeNumber } from "./flags.ts";
import { listRuns } from "./history.ts";

export async function main(line: CommandLine, compartment: Compartment): Promise<void> {
  line.endsAfter(1);
  const format = line.oneOf("format", ["md", "text", "json"]) ?? (line.has("json") ? "json" : "md");
  const [id] = line.words;
  if (id === undefined) return await listRuns(line, compartment, format === "json");
  const wish = { id: wholeNumber(id, "ID", 0), format, withEarlier: line.has("conversation") };
  print(await askReader(compartment, "exported", wish));
}
