// What fetching the pinned adapter and a registry's binary have in common.
import { failure, unlessMissing } from "../../base/failure.ts";
import { allNamesIn, infoOf, parentOf } from "../../base/files.ts";
import { makePrivateFolder } from "../../base/home.ts";
import { oneLine } from "../../base/text.ts";
import { capture, type Launch } from "../../guard/executor.ts";

const STEP_MS = 900_000;
const DRAFT = ".draft-";

/** Has `fill` make the folder under another name, so that it is there whole or not at all. */
export async function installAtomically(folder: string, fill: (draft: string) => Promise<void>): Promise<void> {
  const parent = parentOf(folder);
  makePrivateFolder(parent);
  // Whoever has a draft here shares this lock. So with nobody else here, any draft is one that a kill left.
  using lock = Deno.openSync(parent);
  const abandoned = lock.tryLockSync(true) ? allNamesIn(parent).filter((name) => name.startsWith(DRAFT)) : [];
  for (const name of abandoned) Deno.removeSync(`${parent}/${name}`, { recursive: true });
  lock.lockSync(false);
  const draft = Deno.makeTempDirSync({ dir: parent, prefix: DRAFT });
  try {
    await fill(draft);
    // Another delegation may have been quicker.
    if (!infoOf(folder)) Deno.renameSync(draft, folder);
  } finally {
    unlessMissing(() => Deno.removeSync(draft, { recursive: true }));
  }
}

export async function runStep(launch: Launch, shell: string[]): Promise<void> {
  const { exitCode, stderr } = await capture(launch, STEP_MS, shell);
  if (exitCode !== 0) {
    throw failure("delegation.stepFailed", { program: launch.argv[0]!, reason: oneLine(stderr, 400) });
  }
}
