// What a sandbox is shown in place of git's own settings.
import credentials from "../../policy/credentials.json" with { type: "json" };
import sandbox from "../../policy/sandbox.json" with { type: "json" };
import { variable } from "../base/home.ts";
import { wordsOf } from "./command_rules.ts";
import { kindOf, realPathOf } from "./roots.ts";

const LARGEST_SETTINGS = 1 << 20;
const LINE = /^\s*(?:\[\s*([\w-]+)((?:\.[\w.-]+| +"(?:[^"\\]|\\.)*")?)\s*\]\s*)?(?:([\w-]+)\s*(=.*)?$)?/;

/** The text of a plain file. A link could lead to a credential, so it counts as empty. */
export function settingsText(path: string): string {
  const info = kindOf(path);
  return info?.isFile && info.size <= LARGEST_SETTINGS ? Deno.readTextFileSync(path) : "";
}

function entriesOf(config: string): { section: string; header: string; name: string; value: string }[] {
  let [section, header] = ["", ""];
  return config.replace(/\\\r?\n/g, "").split(/\r?\n/).flatMap((line) => {
    const [, named, subsection, name, value = ""] = LINE.exec(line)!;
    if (named) [section, header] = [named.toLowerCase(), `[${named}${subsection}]`];
    return name ? [{ section, header, name: name.toLowerCase(), value: value.replace(/\\+$/, "") }] : [];
  });
}

/** Only listed keys are written, so a line that is misread here can still name no program. */
export function harmlessConfig(config: string): string {
  const keys = wordsOf(sandbox.git.keys);
  let last = "";
  return entriesOf(config).filter(({ section, name }) => keys.includes(`${section}.${name}`))
    .map(({ header, name, value }) => {
      const start = header === last ? "" : `${last = header}\n`;
      return withoutLogins(`${start}\t${name} ${value}\n`);
    }).join("");
}

function withoutLogins(text: string): string {
  return text.replace(/(?<=:\/\/)(?!git@[^@\s]*\s)\S*@/g, "").replace(/(?<=:\/\/[^\s?]{1,2000})\?[^\s"]*/g, "");
}

/** The user's own config, and the file of names that they ignore everywhere. */
export function userSettings(userHome: string): { config: string; ignore: string } {
  const configHome = variable("XDG_CONFIG_HOME") ?? `${userHome}/.config`;
  const follow = (path: string): string => settingsText(realPathOf(path));
  const config = `${follow(`${configHome}/git/config`)}\n${follow(`${userHome}/.gitconfig`)}`;
  const named = entriesOf(config).findLast(({ section, name }) => section === "core" && name === "excludesfile");
  const path = named?.value.replace(/^=\s*"?|"?\s*$/g, "").replace(/^~/, () => userHome);
  return { config: harmlessConfig(config), ignore: follow(path ?? `${configHome}/git/ignore`) };
}

/** Git then says that a credential file has changed, and never how. These outrank a project's own attributes. */
export function attributesOver(own: string, hidden: string[]): string {
  const anyCase = (name: string): string => name.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
  return [
    own,
    ...credentials.names.map((name) => `${anyCase(name)} -diff`),
    ...credentials.except.map((name) => `${name} !diff`),
    ...credentials.names.map((name) => `**/${anyCase(name)}/** -diff`),
    ...hidden.map((path) => path.replace(/[^\w./-]/g, "*")).flatMap((path) => [`${path} -diff`, `${path}/** -diff`]),
    "",
  ].join("\n");
}

/** Without its filter, such as LFS, git would store and check out the wrong content. */
export function usesFilters(gitFolder: string): boolean {
  return /^\s*\[\s*filter\b/im.test(settingsText(`${gitFolder}/config`)) ||
    /^[^#].*\sfilter=/m.test(settingsText(`${gitFolder}/../.gitattributes`));
}
