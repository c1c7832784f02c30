import { asFailure, failure, reasonOf } from "../../base/failure.ts";
import { infoOf, namesIn, parentOf } from "../../base/files.ts";
import { refuseNewerFolder } from "../../base/format.ts";
import { t } from "../../base/language.ts";
import { oneLine } from "../../base/text.ts";
import { readUserFile } from "../../base/user_file.ts";
import { type Outcome, textOutcome } from "../../mcp/outcome.ts";
import { BUILT_IN_SKILLS } from "./built_in.ts";
import type { SkillFolder } from "./folders.ts";
import { parseSkill } from "./front_matter.ts";

const MAX_FILE_BYTES = 1 << 20;
const MAX_DESCRIPTION = 1024;
const NAME = /^[\p{L}\p{N}][\p{L}\p{N} _.:-]{0,63}$/u;
/** Collections keep skills in folders by topic. */
const MAX_DEPTH = 3;
const MAX_LISTED_FILES = 100;
export const BUILT_IN = "built-in";

export interface Skill {
  name: string;
  description: string;
  /** Its file, or `BUILT_IN`. */
  source: string;
}

export interface Skipped {
  source: string;
  reason: string;
}

/** The skills that a run can read. Of two with one name, the nearer wins. */
export class SkillLibrary {
  readonly skipped: Skipped[] = [];
  readonly #skills = new Map<string, Skill & { body: string; plugin?: string }>();

  /** The built-in skills are all about a desktop's tools. */
  static async load(folders: SkillFolder[], hasDesktop = true): Promise<SkillLibrary> {
    const library = new SkillLibrary();
    for (const { path, problem, plugin } of folders) {
      if (problem) library.skipped.push({ source: path, reason: problem });
      else await library.#search(path, 1, plugin);
    }
    if (!hasDesktop) return library;
    for (const [name, text] of Object.entries(BUILT_IN_SKILLS)) await library.#add(BUILT_IN, name, () => text);
    return library;
  }

  get skills(): Skill[] {
    return [...this.#skills.values()].map(({ name, description, source }) => ({ name, description, source }));
  }

  /** For the prompt, within `room` characters, without the skills that `told` already lists. */
  listing(room: number, told = ""): string {
    const skills = this.skills.filter(({ name }) => !told.includes(`\n- ${name}:`));
    if (skills.length === 0) return "";
    const lines = (length: number): string[] =>
      skills.map(({ name, description }) => `- ${name}: ${oneLine(description, length)}`);
    // The built-in skills come last, and keep their descriptions however many others there are.
    const mostlyNames = (): string[] =>
      skills.map(({ name, description, source }) => `- ${name}:${source === BUILT_IN ? ` ${description}` : ""}`)
        .reverse();
    const fitting =
      [MAX_DESCRIPTION, 300, 120, 60].values().map(lines).find((form) => form.join("\n").length <= room) ??
        mostlyNames();
    return `Skills hold what you could not guess. Read one with skill_read before work that it covers.\n${
      fitting.join("\n").slice(0, room)
    }`;
  }

  read(name: string, file?: string): Outcome {
    const skill = this.#skills.get(name);
    if (!skill) return textOutcome(`No skill is named ${JSON.stringify(name)}.`, "tool_error");
    try {
      if (!file || file === "SKILL.md") {
        const files = skill.source === BUILT_IN
          ? []
          : filesIn(parentOf(skill.source)).filter((name) => !/^skill\.md$/i.test(name));
        return textOutcome(
          skill.body +
            (files.length > 0 ? `\n\nIts files, for skill_read: ${files.slice(0, MAX_LISTED_FILES).join(", ")}` : ""),
        );
      }
      // A read grant follows links, so a skill could otherwise lead to any file of the user's.
      const folder = skill.source === BUILT_IN ? undefined : parentOf(skill.source);
      const path = `${folder}/${file}`;
      const isInside = folder && infoOf(path)?.isFile &&
        Deno.realPathSync(path).startsWith(`${Deno.realPathSync(folder)}/`);
      if (!isInside || /(^|\/)\.[^/]/.test(file)) return textOutcome("The skill has no such file.", "tool_error");
      return textOutcome(readUserFile(path, MAX_FILE_BYTES));
    } catch (error) {
      return textOutcome(asFailure(error).message, "tool_error");
    }
  }

  /** Whether there is a skill in `folder`, usable or not. */
  async #search(folder: string, depth: number, plugin?: string): Promise<boolean> {
    const names = this.#attempt(folder, () => {
      if (depth === 1) refuseNewerFolder(folder);
      return namesIn(folder);
    });
    let hasAny = !names;
    for (const name of names ?? []) {
      const path = `${folder}/${name}`;
      const file = ["SKILL.md", "skill.md", "Skill.md"].map((spelling) => `${path}/${spelling}`).find((file) =>
        infoOf(file)?.isFile
      );
      if (file) await this.#add(file, name, () => readUserFile(file, MAX_FILE_BYTES), plugin);
      const isFound = file !== undefined ||
        (depth < MAX_DEPTH && name !== "node_modules" && await this.#search(path, depth + 1, plugin));
      if (!isFound && depth === 1 && !/^(readme|license)/i.test(name)) {
        this.skipped.push({ source: path, reason: t("skills.noFile") });
      }
      hasAny ||= isFound;
    }
    return hasAny;
  }

  async #add(source: string, folderName: string, read: () => string, plugin?: string): Promise<void> {
    try {
      const { fields, body } = await parseSkill(read());
      const given = String(fields.name ?? folderName).trim();
      // Two plugins know nothing of each other, so neither one's skill stands in for the other's.
      const name = plugin && this.#skills.get(given)?.plugin ? `${plugin}:${given}` : given;
      const { description } = fields;
      if (!NAME.test(name)) throw failure("skills.badName");
      if (typeof description !== "string" || !description.trim()) throw failure("skills.noDescription");
      if (!/^(false|no|undefined|null)$/i.test(String(fields["disable-model-invocation"]))) {
        throw failure("skills.notForModels");
      }
      const nearer = this.#skills.get(name);
      if (nearer) throw failure("skills.shadowed", { name, source: nearer.source });
      this.#skills.set(name, { name, description: oneLine(description, MAX_DESCRIPTION), source, body, plugin });
    } catch (error) {
      this.skipped.push({ source, reason: asFailure(error).message });
    }
  }

  #attempt<T>(source: string, action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      this.skipped.push({ source, reason: reasonOf(error) });
    }
  }
}

function filesIn(folder: string, depth = 1): string[] {
  return namesIn(folder).slice(0, MAX_LISTED_FILES).flatMap((name) => {
    if (!infoOf(`${folder}/${name}`)?.isDirectory) return [name];
    return depth < MAX_DEPTH ? filesIn(`${folder}/${name}`, depth + 1).map((inner) => `${name}/${inner}`) : [];
  });
}
