import assert from "node:assert/strict";
import { attempt } from "../../bench/tasks/attempt.ts";
import { tasksNamed } from "../../bench/tasks/catalogue.ts";
import { playReference } from "../../bench/tasks/player.ts";
import "./scratch.ts";

/** An attempt throws if the checker passes before the run, so each test shows that too. */
export function testReferenceScripts(...groups) {
  for (const task of tasksNamed(groups)) {
    Deno.test(`${task.name} fails its checker untouched, and passes after its script`, async () => {
      const { unmet, ended, events } = await attempt(task, playReference, ["--max-time", "3m"]);
      const results = events.filter(({ kind }) => kind === "result");
      const story = results.map(({ name, content }) => `${name}: ${content[0]?.text}`).join("\n");
      assert.deepEqual(
        [unmet, ended.outcome, results.filter(({ denial }) => denial).length],
        [[], "finished", 0],
        story,
      );
      assert(ended.proof.length > 0);
    });
  }
}
