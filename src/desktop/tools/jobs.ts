import * as z from "zod";
import { type Job, MAX_OUTPUT_BYTES } from "../system/jobs.ts";
import { jobs } from "../system/system.ts";
import { AS_ROOT, type DesktopTool, LAUNCHES, READS, timeout, tool } from "../tool.ts";
import { command } from "./commands.ts";

const SHOWN_BY_WAIT = 8000;

const id = z.string().max(20).describe("Such as j3");

async function streamsOf(job: Job, maxBytes: number, signal: AbortSignal, lines?: number): Promise<object> {
  const [stdout, stderr] = await Promise.all([
    job.read("out", maxBytes, signal, lines),
    job.read("err", maxBytes, signal, lines),
  ]);
  return { stdout, stderr };
}

function outcomeOf({ id, status, ended, exitCode, abortedBy }: Job): object {
  return { job_id: id, status, finished: Boolean(ended), exit_code: ended && exitCode, aborted_by: abortedBy };
}

export const JOB_TOOLS: DesktopTool[] = [
  tool({
    name: "job_start",
    nature: LAUNCHES,
    description:
      "Starts a long bash command in the background, such as a build or a server, with a window that shows " +
      "its output. It takes no input. Closing the window aborts it.",
    input: { command, as_root: AS_ROOT },
    async run({ command }, { desktop: { programs, windows }, signal }): Promise<object> {
      const { id, status, window } = await jobs.start(command, programs, windows, signal);
      return { job_id: id, status, window };
    },
  }),
  tool({
    name: "job_wait",
    nature: READS,
    description:
      "Waits for a job to finish, and gives its exit code and the end of its output. A timeout leaves it running.",
    input: { id, timeout_ms: timeout(60_000) },
    async run({ id, timeout_ms }, { signal }): Promise<object> {
      const job = jobs.named(id);
      await job.wait(timeout_ms, signal);
      return { ...outcomeOf(job), ...await streamsOf(job, SHOWN_BY_WAIT, signal) };
    },
  }),
  tool({
    name: "job_status",
    nature: READS,
    description: "Says whether a job is running, done, failed or aborted.",
    input: { id },
    run: ({ id }) => jobs.named(id).describe(),
  }),
  tool({
    name: "job_output",
    nature: READS,
    description: `Reads what a job has printed so far, up to the last ${MAX_OUTPUT_BYTES} bytes.`,
    input: { id, stream: z.enum(["out", "err", "both"]).default("both"), tail_lines: z.int().min(0).optional() },
    async run({ id, stream, tail_lines }, { signal }): Promise<object> {
      const job = jobs.named(id);
      const lines = tail_lines || undefined;
      if (stream === "both") return await streamsOf(job, MAX_OUTPUT_BYTES, signal, lines);
      return { stream, text: await job.read(stream, MAX_OUTPUT_BYTES, signal, lines) };
    },
  }),
  tool({
    name: "job_abort",
    nature: { risk: "write", visibility: "visible", requiresControl: false },
    description: "Stops a job, and every process that it started.",
    input: { id, reason: z.string().max(500).optional() },
    async run({ id, reason }): Promise<object> {
      const job = jobs.named(id);
      const processes_ended = await job.abort("agent", reason);
      return { ...outcomeOf(job), processes_ended };
    },
  }),
  tool({
    name: "job_list",
    nature: READS,
    description: "Lists the background jobs, running and finished.",
    run: () => ({ jobs: jobs.all.map((job) => job.describe()) }),
  }),
];
