import * as z from "zod";
import { reasonOf } from "../../base/failure.ts";
import { type Call, type DesktopTool, INJECTS, Picture, SPEAKS, tool, ToolError } from "../tool.ts";

const MAX_ACTIONS = 50;
const MAX_RESULT = 8000;
/** These and the tools that speak to the room are not actions: a client that allows a batch has not allowed them. */
const NOT_ACTIONS = ["batch", "subscribe_events", "unsubscribe_events"];

const Action = z.strictObject({ tool: z.string(), arguments: z.looseObject({}).optional() });

function checkAction({ tool: name, arguments: args = {} }: z.infer<typeof Action>, call: Call): void {
  const { tool, isDangerous } = call.check(name, args);
  if (isDangerous || tool.nature === SPEAKS || NOT_ACTIONS.includes(name)) {
    throw new ToolError(`A batch cannot hold this ${name}. Call it by itself.`, "bad_arguments");
  }
}

function shortened(answer: unknown): unknown {
  const text = typeof answer === "string" ? answer : JSON.stringify(answer);
  if (text.length <= MAX_RESULT) return answer;
  return `${text.slice(0, MAX_RESULT).toWellFormed()}\n[Cut at ${MAX_RESULT} characters. Call it by itself for more.]`;
}

export const BATCH_TOOLS: DesktopTool[] = [
  tool({
    name: "batch",
    nature: INJECTS,
    description: "Runs several actions in order in one call, such as click, type, press a key, then look. Stops at " +
      "the first failure. Not for tools that run commands, launch programs or write files.",
    input: { actions: z.array(Action).min(1).max(MAX_ACTIONS) },
    isUnwatched: true,
    answersCancel: true,
    async run({ actions }, call): Promise<object> {
      actions.forEach((action, index) => {
        try {
          checkAction(action, call);
        } catch (error) {
          const denial = error instanceof ToolError ? error.denial : undefined;
          throw new ToolError(`Nothing ran. Action ${index + 1}: ${reasonOf(error)}`, denial);
        }
      });

      const ran: object[] = [];
      let png: Uint8Array | undefined;
      let failed: object | undefined;
      for (const { tool, arguments: args = {} } of actions) {
        if (call.signal.aborted) break;
        const answer = await call.perform(tool, args);
        if (answer instanceof Error) {
          failed = { tool, error: shortened(reasonOf(answer)) };
          break;
        }
        if (answer instanceof Picture) png = answer.png;
        ran.push({ tool, result: shortened(answer instanceof Picture ? answer.caption : answer) });
      }
      const picture = png && "the last one that was taken";
      if (ran.length === actions.length) return png ? new Picture(png, JSON.stringify({ ran, picture })) : { ran };

      await call.desktop.mouse.releaseAll();
      const not_run = actions.slice(ran.length + Number(Boolean(failed))).map(({ tool }) => tool);
      const cause = call.room.personHolds ? "a person took the controls" : "cancelled";
      const stopped = call.signal.aborted ? cause : undefined;
      // Never the action's own kind of denial: most of those tell a client that nothing ran, and it may try again.
      throw new ToolError({ ran, failed, stopped, not_run, picture }, stopped ? "cancelled" : "tool_error", png);
    },
  }),
];
