// The ledger, as MCP tools. The monitor does the work, and parses each request again.
import * as z from "zod/mini";
import { onAbort } from "../base/waiting.ts";
import type { Monitor } from "../base/worker_job.ts";
import { DOCS_DESCRIPTION, DocsInput } from "../ledger/docs/input.ts";
import { INPUTS, OPERATIONS } from "../ledger/input.ts";
import { type Answer, type Call, type ServedTool, servedTool } from "./served_tool.ts";

const DESCRIPTION =
  `The project's evidence ledger. Work is done only once it is signed off here, and only what Warrant \
itself observed counts.
- assess {summary, task_kind, claims, criteria}: before you change anything. State each claim as what will be true when \
you are done, not as the bug. A criterion's check is an argv that Warrant runs, sandboxed and offline, and that must exit 0 \
when you are done. Neither can be changed later.
- checkpoint {run_checks, evidence, claims, criteria, decisions, failures, risk}: runs checks, cites evidence for claims and \
sets their status. For a bugfix or feature, your own check must fail without the change. Any later edit makes a pass stale. \
Before a command that is hard to undo, give \`risk\` with the exact command as its action.
- verify {gate}: says what is missing.
- close: verifies and signs off.
run_id defaults to the latest run. Follow next_actions in each reply.`;

export const LEDGER_TOOLS: ServedTool<Monitor>[] = [
  servedTool({
    name: "sentinel",
    description: DESCRIPTION,
    isReadOnly: false,
    // Hosts drop a tool whose schema is a union at its root.
    input: {
      operation: z.enum(OPERATIONS),
      ...z.partial(INPUTS.assess).shape,
      ...INPUTS.checkpoint.shape,
      ...INPUTS.verify.shape,
    },
    run: ({ operation, ...input }, call, monitor: Monitor) => ask(monitor, operation, input, call),
  }),
  servedTool({
    name: "docs",
    description: DOCS_DESCRIPTION,
    isReadOnly: true,
    input: DocsInput.shape,
    run: (input, call, monitor: Monitor) => ask(monitor, "docs", input, call),
  }),
];

async function ask(monitor: Monitor, operation: string, input: unknown, { signal }: Call): Promise<Answer> {
  const id = crypto.randomUUID();
  const asked = monitor.ask("ledger", { id, operation, input });
  using _cancel = onAbort(signal, () => monitor.tell("cancelLedger", id));
  const structured = await asked as Record<string, unknown>;
  return { text: JSON.stringify(structured), structured };
}
