import { asFailure } from "../base/failure.ts";
import { t } from "../base/language.ts";

/** What `warrant import` did with each thing that it found. */
export class Report {
  readonly copied: string[] = [];
  readonly left: { name: string; reason: string }[] = [];
  hasFaults = false;

  constructor(readonly from: string) {}

  leave(
    name: string,
    why: "import.alreadySet" | "import.notUsed" | "import.notFile" | "import.notValid" | "import.noServer",
  ): void {
    this.left.push({ name, reason: t(why) });
  }

  /** One part's fault does not stop the others. */
  async attempt(name: string, copy: () => unknown): Promise<void> {
    await Promise.try(copy).catch((error) => {
      this.hasFaults = true;
      this.left.push({ name, reason: asFailure(error).message });
    });
  }
}
