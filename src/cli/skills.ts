import { skillFolders } from "../agent/skills/folders.ts";
import type { Compartment } from "../base/compartment.ts";
import { EXIT, failure, reasonOf } from "../base/failure.ts";
import { homePath, variables } from "../base/home.ts";
import { t } from "../base/language.ts";
import { narrate, print, printJson, table } from "../base/output.ts";
import { oneLine } from "../base/text.ts";
import { runInForeground } from "../guard/executor.ts";
import { type CommandLine, usageError } from "./flags.ts";
import { inspect } from "./inspect.ts";

/** No key is among them. The installer reports what it installs, unless one of the last two is set. */
const NPX_VARIABLES = [
  ...["PATH", "HOME", "USER", "TERM", "HTTPS_PROXY", "NO_PROXY", "NODE_EXTRA_CA_CERTS", "SSH_AUTH_SOCK"],
  ...["DO_NOT_TRACK", "DISABLE_TELEMETRY"],
];

export async function main(line: CommandLine, compartment: Compartment): Promise<number | void> {
  const [action = "list", repository, ...rest] = line.words;
  if (action === "install") return await install(compartment, repository, rest);
  if (action !== "list") throw usageError("usage.unknownCommand", { word: `skills ${action}` });
  line.endsAfter(1);
  const folders = skillFolders(homePath());
  const { skills, skipped } = await inspect(compartment, "skills", folders, {
    skills: folders.map(({ path }) => path),
  });
  if (line.has("json")) return printJson({ skills, skipped });
  print(table(skills.map(({ name, source, description }) => [name, oneLine(source, 200), oneLine(description, 90)])));
  if (skipped.length === 0) return;
  print(
    `\n${t("skills.skipped")}\n${
      skipped.map(({ source, reason }) => `  ${oneLine(`${source}: ${reason}`, 500)}`).join("\n")
    }`,
  );
}

/** `rest` is what followed a bare `--`, and is the installer's to read. */
async function install(compartment: Compartment, repository: string | undefined, rest: string[]): Promise<number> {
  if (!repository || repository.startsWith("-")) throw usageError("usage.needsWord", { command: "skills install" });
  const argv = [...compartment.program("npx"), "skills", "add", repository, ...rest];
  narrate(
    t("skills.running", {
      command: argv.map((word) => /^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word)).join(" "),
    }),
  );
  const code = await runInForeground({ argv, env: variables(NPX_VARIABLES) })
    .catch((error) => Promise.reject(failure("skills.noNpx", { reason: reasonOf(error) })));
  return code === 0 ? EXIT.finished : EXIT.failed;
}
