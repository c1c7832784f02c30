// `serve` with no desktop to drive.
import type { Compartment } from "../../base/compartment.ts";
import { t } from "../../base/language.ts";
import type { CommandLine } from "../flags.ts";
import { NoDesktop } from "../no_desktop.ts";
import { openConfig } from "../settings.ts";

/**
 * Writes the tier and the roots into `line`, so that the room cannot get others by continuing a conversation that had
 * them. Gives the words that say what the model has.
 */
export async function fixGuardedTools(line: CommandLine, compartment: Compartment, home: string): Promise<string> {
  const { tier, roots } = new NoDesktop(line, compartment, home, await openConfig(home)).settings;
  line.fallBackTo("no-desktop", ["true"]);
  line.fallBackTo("root", roots);
  line.fallBackTo("allow", [tier]);
  const attached = t("noDesktop.attached", { tier, roots: roots.join(", ") });
  return [attached, t("serve.onlyStop"), ...tier === "shell" ? [t("serve.noConfirming")] : []].join(" ");
}
