// The four tools through which an MCP client uses machines.
import * as z from "zod/mini";
import policy from "../../policy/tools.json" with { type: "json" };
import {
  type AgentExit,
  isRefusal,
  type Job,
  type Machine,
  type Machines,
  type Refusal,
} from "../base/machine_protocol.ts";
import { type Answer, type Call, Denied, type ServedTool, servedTool } from "./served_tool.ts";
import { MAX_OUTPUT } from "./shapes.ts";

/** A controller's stream stops at 131,072 characters, or a record short of that. */
const SURELY_WHOLE_STREAM = 124_000;
const KEPT_END = 16_000;
const MAX_NAMED = 20;
/** The one-line records about tools and notes that a delegation's stream has among its prose. */
// deno-lint-ignore no-control-regex
const RECORDS = /\x1e[^\n]*\n?/g;

const DENIAL_OF_STATUS: Record<AgentExit["status"], string | undefined> = {
  completed: undefined,
  refused: "policy",
  cancelled: "cancelled",
  timeout: "timeout",
  unavailable: "unavailable",
  failed: "tool_error",
};

const text = (most: number): z.ZodMiniString<string> => z.string().check(z.maxLength(most));
const machine = z.optional(text(256).check(z.describe("Its id or name. Needless when there is only one")));
const cwd = z.optional(text(4096).check(z.describe("Within the machine's roots. The first root by default")));
const timeout_ms = z.optional(z.int().check(z.minimum(1), z.maximum(86_400_000)));

export const MACHINE_TOOLS: ServedTool<Machines>[] = [
  servedTool({
    name: "machine_list",
    description: "Lists the machines, each with its tier and the folders (roots) that it allows.",
    isReadOnly: true,
    input: {},
    run: async (_args, _call, machines: Machines) => ({ text: JSON.stringify(await machines.list()) }),
  }),

  servedTool({
    name: "machine_probe",
    description: "Reports a machine's system, toolchains and coding agents.",
    isReadOnly: true,
    input: { machine },
    async run({ machine }, call, machines: Machines): Promise<Answer> {
      const report = await (await reach(machines, machine, call)).probe(call);
      if (isRefusal(report)) return refused(report);
      const { schema: _schema, coding_agents, toolchains, ...system } = report;
      const versions = (programs: typeof toolchains = []): Record<string, string> =>
        Object.fromEntries(programs.filter(({ present }) => present).map(({ name, version }) => [name, version]));
      return {
        text: JSON.stringify({ ...system, coding_agents: versions(coding_agents), toolchains: versions(toolchains) }),
      };
    },
  }),

  servedTool({
    name: "machine_run",
    description: "Runs one program on a machine, with no shell: no pipes, globs or variables. Tier probe runs " +
      "nothing, curated only reads (ls, cat, grep, find, git log…), and shell asks the owner.",
    isReadOnly: false,
    input: { machine, argv: z.array(text(65_536)).check(z.maxLength(1024)), cwd, timeout_ms },
    async run({ machine, ...request }, call, machines: Machines): Promise<Answer> {
      const job = new Collecting(call);
      const exit = await (await reach(machines, machine, call)).run(request, job);
      if (isRefusal(exit)) return refused(exit);
      const result = {
        exit_code: exit.exit_code,
        output: job.output,
        truncated: exit.truncated || job.isCut || undefined,
        timed_out: exit.timed_out || undefined,
      };
      return { text: JSON.stringify(result), denial: DENIAL_OF_STATUS[exit.status] };
    },
  }),

  servedTool({
    name: "machine_delegate",
    description: "Gives a task to a coding agent on a machine, and waits for its result. machine_probe lists the " +
      "agents under acp_agents.",
    isReadOnly: false,
    input: {
      machine,
      agent_id: text(64),
      prompt: text(60_000),
      cwd,
      timeout_ms,
      session_id: z.optional(text(256).check(z.describe("From an earlier result, to go on with that session"))),
    },
    async run({ machine, ...request }, call, machines: Machines): Promise<Answer> {
      const job = new Collecting(call);
      const exit = await (await reach(machines, machine, call)).delegate(request, job);
      if (isRefusal(exit)) return refused(exit);
      const whole = { ...exit, ...wholeOutput(exit, job.output) };
      const known = Object.entries(whole).filter(([, value]) => value !== "" && value !== false);
      const isAbsent = exit.detail.startsWith("agent_not_available");
      // An agent can refuse, or lose its login, halfway through its work. Those kinds would say that nothing ran.
      const gaveUp = ["refused", "unavailable"].includes(exit.status) && (exit.session_id || exit.stop_reason);
      return {
        text: JSON.stringify(Object.fromEntries(known)),
        denial: gaveUp ? "tool_error" : isAbsent ? "unavailable" : DENIAL_OF_STATUS[exit.status],
      };
    },
  }),
];

/** An exit must fit in one frame, and loses its middle for that. The stream has the middle, but may lack the end. */
function wholeOutput({ output, truncated }: AgentExit, stream: string): Pick<AgentExit, "output" | "truncated"> {
  const prose = stream.replace(RECORDS, "");
  if (output && !(truncated && prose.length > output.length)) return { output, truncated };
  if (stream.length < SURELY_WHOLE_STREAM) return { output: prose, truncated: truncated && !output };
  return { output: `${prose}\n[…]\n${output.slice(-KEPT_END).toWellFormed()}`, truncated: true };
}

/** A job that keeps its output. */
class Collecting implements Job {
  readonly id: string;
  readonly signal: AbortSignal;
  output = "";
  isCut = false;

  constructor(private readonly call: Call) {
    this.id = call.id;
    this.signal = call.signal;
  }

  readonly onOutput = (text: string): void => {
    const room = MAX_OUTPUT - this.output.length;
    this.isCut ||= text.length > room;
    this.output += text.slice(0, room);
    this.call.onOutput(text.replace(RECORDS, ""));
  };
}

/** An id wins over a name, which a machine chooses for itself. */
async function reach(machines: Machines, named: string | undefined, { isRepeat, signal }: Call): Promise<Machine> {
  const all = await machines.list();
  if (signal.aborted && !isRepeat) throw new Denied("Cancelled before it began.", "cancelled");
  const byId = all.find(({ id }) => id === named);
  const meant = byId ? [byId] : all.filter(({ name }) => named === undefined || name === named);
  if (meant.length === 1) return machines.reach(meant[0]!.id, isRepeat);

  const listed = (meant.length > 0 ? meant : all).slice(0, MAX_NAMED).map(({ id, name, online }) =>
    `${id} (${name}${online ? "" : ", offline"})`
  );
  const problem = meant.length > 1 ? "Give `machine` as one of these ids" : "There is no such machine. There are";
  // The first try may have reached a machine that can no longer be told apart, or is no longer paired.
  const denial = isRepeat ? "disconnected" : all.length > 0 ? "bad_arguments" : "unavailable";
  throw new Denied(all.length > 0 ? `${problem}: ${listed.join(", ")}` : "No machine is paired.", denial);
}

/** A machine chooses its reason, and so it must not choose the kind, which steers a client. */
function refused({ reason, detail }: Refusal): Answer {
  const [denial = "policy"] = Object.entries(policy.refusals.kinds).find(([, reasons]) => reasons.includes(reason)) ??
    [];
  return { text: `${reason}: ${detail}`, denial, structured: { outcome: "refused", reason, detail } };
}
