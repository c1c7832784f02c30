// SKELETON (tree). The state of a project's files, as one digest.
import type { Surroundings } from "../surroundings.ts";

/** How a project stood at `assess`. Plain JSON with no absolute path: it is stored, and goes into receipts. */
export interface Baseline {
  /** Opaque to others. */
  ignore: unknown;
  /** HEAD, when there is one. */
  commit?: string;
}

export class Worktree {
  constructor(private readonly around: Surroundings) {}

  baseline(): Promise<Baseline> {
    return Promise.resolve({ ignore: null });
  }

  /** SHA-256 in hex, of the files that `baseline` does not ignore. The same for a clone of them on another machine. */
  async fingerprint(_baseline: Baseline): Promise<string> {
    const { hash } = await import("node:crypto");
    const { root } = this.around.project;
    return hash(
      "sha256",
      (await this.files(_baseline)).map((path) => path + hash("sha256", Deno.readFileSync(`${root}/${path}`))).join(),
    );
  }

  /** The files that count, as paths from the root. */
  files(_baseline: Baseline): Promise<string[]> {
    const walk = (at: string): string[] =>
      [...Deno.readDirSync(`${this.around.project.root}/${at}`)].flatMap((e) =>
        e.name === ".git" ? [] : e.isDirectory ? walk(`${at}${e.name}/`) : e.isFile ? [at + e.name] : []
      );
    return Promise.resolve(walk("").sort());
  }

  /** Paths that differ between two fingerprints that this very object took. For messages, so it may be cut short. */
  changedBetween(_before: string, _after: string): string[] {
    return [];
  }
}
