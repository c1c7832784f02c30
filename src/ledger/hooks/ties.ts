// Which runs are a session's own, told from its tool calls.
import { jsonOrUndefined } from "../../base/shape.ts";
import type { Listing } from "../listing.ts";
import { runNumberOf } from "../project.ts";
import { digestOf, type HookEvent, type ToolCall } from "./event.ts";
import { HOOKS } from "./rules.ts";
import type { Assessing, Session, State } from "./session.ts";

const IN_SHELL = /warrant["']?\s+(?:-\S+\s+)*(assess|checkpoint)\b/gi;
const RUN_ID = /\bL[1-9]\d*-[0-9a-f]{4}\b/g;
const SUMMARY = /"summary"\s*:\s*("(?:[^"\\]|\\.)*")/;
/** How far back to look for a call whose start was not heard of. */
const LONGEST_ASSESS_MS = 60_000;

function operationsOf({ ledger, command = "" }: ToolCall): unknown[] {
  return ledger ? [ledger.operation] : [...command.matchAll(IN_SHELL)].map(([, operation]) => operation);
}

/** The output may be piped away, so the time of an `assess` is noted. */
export async function expectRun({ tool }: HookEvent, session: Session): Promise<void> {
  if (tool.ledger || !operationsOf(tool).includes("assess")) return;
  const note = await noteOf(tool, Date.now());
  await session.update((state) => state.assessing = [...state.assessing, note].slice(-HOOKS.limits.runs));
}

export async function tieRuns({ tool, result }: HookEvent, session: Session): Promise<void> {
  const operations = operationsOf(tool);
  const isAssess = operations.includes("assess");
  if (!isAssess && !operations.includes("checkpoint")) return;
  const idsIn = (text: string): string[] => text.match(RUN_ID)?.filter((id) => runNumberOf(session.project, id)) ?? [];
  const { runs, began } = await session.read();
  const named = isAssess || result.hasFailed ? [] : idsIn(tool.command ?? String(tool.ledger?.runId));
  const seen = idsIn(result.output).filter((id) => !runs.includes(id)).slice(0, tool.ledger ? 1 : undefined);
  // A checkpoint that names no run gets the latest, which may be another session's.
  const taken = seen.length > 0 ? (await session.others()).flatMap(({ runs }) => runs) : [];
  const found = seen.filter((id) => !taken.includes(id));
  const unheard = await noteOf(tool, Math.max(began, Date.now() - LONGEST_ASSESS_MS));
  await session.update((state) => {
    tie(state, [...named, ...found]);
    if (!isAssess || tool.ledger) return;
    const note = state.assessing.findLast(({ call, to }) => call === unheard.call && to === undefined) ?? unheard;
    state.assessing = state.assessing.filter((other) => other !== note).slice(-HOOKS.limits.runs);
    if (found.length === 0) state.assessing.push({ ...note, to: Date.now() });
  });
}

/** The session's runs, with those among `recent` that it started without their id being seen. */
export async function runsOf(session: Session, recent: (Listing & { run_id: string })[]): Promise<string[]> {
  const { runs, began, assessing } = await session.read();
  if (runs.length > 0 && assessing.length === 0) return runs;
  const others = await session.others(began);
  const taken = [...runs, ...others.flatMap(({ runs }) => runs)];
  let loose = await Promise.all(
    recent.filter(({ run_id, startedAt }) => !taken.includes(run_id) && Date.parse(startedAt) >= began).reverse()
      .map(async (run) => ({ id: run.run_id, at: Date.parse(run.startedAt), summary: await digestOf(run.summary) })),
  );
  type Loose = typeof loose[number];
  const isDuring = ({ from, to = Infinity }: Assessing, { at }: Loose): boolean => at >= from && at <= to;
  const isNamed = (note: Assessing, run: Loose): boolean => isDuring(note, run) && note.summary === run.summary;
  const theirs = others.flatMap(({ assessing }) => assessing);
  const found: string[] = [];
  const settled = new Set<number>();
  for (const note of assessing) {
    const run = loose.find((run) => isNamed(note, run)) ??
      loose.find((run) => note.to && isDuring(note, run) && !theirs.some((other) => isNamed(other, run)));
    if (!run) continue;
    found.push(run.id);
    settled.add(note.from);
    loose = loose.filter((other) => other !== run);
  }
  // With no other session about, a run that a script or the operator began can only be meant for this one.
  if (others.length === 0 && runs.length + found.length === 0) found.push(...loose.map(({ id }) => id));
  return await session.update((state) => {
    state.assessing = state.assessing.filter(({ from }) => !settled.has(from));
    return tie(state, found);
  });
}

async function noteOf({ id, command = "" }: ToolCall, from: number): Promise<Assessing> {
  const summary = jsonOrUndefined(SUMMARY.exec(command)?.[1] ?? "");
  return { call: await digestOf(id, command), from, summary: summary ? await digestOf(summary) : undefined };
}

function tie(state: State, ids: string[]): string[] {
  const inOrder = [...new Set([...state.runs, ...ids])].sort((a, b) => parseInt(a.slice(1)) - parseInt(b.slice(1)));
  return state.runs = inOrder.slice(-HOOKS.limits.runs);
}
