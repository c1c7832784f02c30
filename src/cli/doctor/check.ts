import { EXIT, Failure, reasonOf } from "../../base/failure.ts";
import { NewerFormat } from "../../base/format.ts";
import { t, type TextKey } from "../../base/language.ts";
import { oneLine } from "../../base/text.ts";

type IdOf<Key> = Key extends `doctor.${infer Id}.mend` ? Id : never;
/** Each has a title and a remedy in lang/. */
export type CheckId = IdOf<TextKey>;

export interface Check {
  id: CheckId;
  title: string;
  /** Only `fail` fails the command. */
  state: "ok" | "fail" | "warn" | "skip";
  detail?: string;
  mend?: string;
}

export function check(id: CheckId, state: Check["state"], detail?: string): Check {
  const mend = state === "fail" || state === "warn" ? t(`doctor.${id}.mend`) : undefined;
  return { id, title: t(`doctor.${id}`), state, detail, mend };
}

/** A check passes unless `look` throws. What `look` gives is the detail. */
export async function attempt(id: CheckId, look: () => string | void | Promise<string | void>): Promise<Check> {
  try {
    return check(id, "ok", await look() ?? undefined);
  } catch (error) {
    return failedCheck(id, error);
  }
}

/** An interruption is no finding, and is passed on. */
export function failedCheck(id: CheckId, error: unknown): Check {
  if (error instanceof Failure && error.exit === EXIT.interrupted) throw error;
  const failed = check(id, "fail", error instanceof Failure ? error.message : reasonOf(error));
  // Its message says to upgrade, and the usual advice would have the owner change a sound file.
  return error instanceof NewerFormat ? { ...failed, mend: undefined } : failed;
}

export function expect(holds: unknown, seen: unknown): asserts holds {
  if (!holds) throw new Error(t("doctor.saw", { seen: oneLine(JSON.stringify(seen) ?? "-", 300) }));
}
