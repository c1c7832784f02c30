// Gives files of the desktop's to a file input, or to the chooser that a click opens.
import { ToolError } from "../tool.ts";
import type { Browser } from "./browser.ts";
import { checkEnabled, click } from "./clicking.ts";
import type { Found } from "./finding.ts";
import type { Chooser } from "./tab.ts";
import type { Visit } from "./visit.ts";

const CHOOSER_MS = 3000;
const CHECK =
  `for file; do [ -f "$file" ] && [ -r "$file" ] || { echo "$file is not a readable file." >&2; exit 1; }; done`;

export async function upload(browser: Browser, visit: Visit, found: Found, files: string[]): Promise<void> {
  await browser.programs.output(CHECK, { args: files, signal: visit.signal });
  checkEnabled(found);
  const { session, node, takesMany } = found.kind === "file"
    ? { session: found.element.frame.session, node: await found.element.number(), takesMany: found.takesMany }
    : await openChooser(browser, visit, found);
  if (files.length > 1 && !takesMany) throw new ToolError(`${found.name} takes one file at a time.`);
  visit.deed = `Gave ${found.name} ${files.join(", ")}.`;
  await visit.ask("DOM.setFileInputFiles", { files, backendNodeId: node }, session);
}

async function openChooser({ tabs }: Browser, visit: Visit, found: Found): Promise<Chooser> {
  const activity = visit.tab.activity!;
  await click(visit, found);
  const chooser = await tabs.changed.until(() => activity.chooser, CHOOSER_MS, visit.signal);
  visit.signal.throwIfAborted();
  if (!chooser) throw new ToolError(`Clicked ${found.name}, and no file chooser opened. Try the page's file input.`);
  activity.chooser = undefined;
  return chooser;
}
