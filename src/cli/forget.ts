import { agentStore, toTrailEvent } from "../agent/record.ts";
import { forgetRuns } from "../trail/forget.ts";
import type { Remnant } from "./reading/one_run.ts";
import { dropTitles } from "./titles.ts";

/** Takes runs' content out of the trail, and with it the titles of the conversations that they began. */
export async function forget(home: string, remnants: Remnant[]): Promise<void> {
  await forgetRuns(
    agentStore(home),
    remnants.map(({ run, event }) => [run, toTrailEvent(event)]),
    () => dropTitles(home, remnants.map(({ run }) => run)),
  );
}
