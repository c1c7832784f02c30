// What fetching the pinned adapter and a registry's binary have in common.
import { failure, unlessMissing } from "../../base/failure.ts";
import { infoOf, parentOf } from "../../base/files.ts";
import { makePrivateFolder } from "../../base/home.ts";
import { oneLine } from "../../base/text.ts";
import { capture, type Launch } from "../../guard/executor.ts";

const STEP_MS = 900_000;

/** Has `fill` make the folder under another name, so that it is there whole or not at all. */
export async function installAtomically(folder: string, fill: (draft: string) => Promise<void>): Promise<void> {
  makePrivateFolder(parentOf(folder));
  const draft = Deno.makeTempDirSync({ dir: parentOf(folder), prefix: ".draft-" });
  try {
    await fill(draft);
    // Another delegation may have been quicker.
    if (!infoOf(folder)) Deno.renameSync(draft, folder);
  } finally {
    unlessMissing(() => Deno.removeSync(draft, { recursive: true }));
  }
}

export async function runStep(launch: Launch): Promise<void> {
  const { exitCode, stderr } = await capture(launch, STEP_MS);
  if (exitCode !== 0) {
    throw failure("delegation.stepFailed", { program: launch.argv[0]!, reason: oneLine(stderr, 400) });
  }
}
