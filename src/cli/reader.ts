// The reader's Worker: answers one question about the trail.
import { agentStore } from "../agent/record.ts";
import { serveJob } from "../base/worker_job.ts";
import { readPrices } from "../providers/price_file.ts";
import type { PriceTable } from "../providers/prices.ts";
import { TrailReader } from "../trail/reader.ts";
import { unreadable } from "../trail/store.ts";
import { conversation, events, remnant, request, type Source, transcript, wholeChain } from "./reading/one_run.ts";
import { costs, list } from "./reading/all_runs.ts";
import { audit } from "./reading/audit.ts";
import { attested } from "./reading/attested.ts";
import { conversations, entries, firstRun, remnants } from "./reading/conversations.ts";
import { exported } from "./reading/exported.ts";
import { journal } from "./reading/journal.ts";

const QUESTIONS = {
  attested,
  audit,
  conversation,
  conversations,
  costs,
  entries,
  events,
  exported,
  firstRun,
  journal,
  list,
  remnant,
  remnants,
  request,
  transcript,
  wholeChain,
};

export type Questions = typeof QUESTIONS;

interface ReaderJob {
  home: string;
  question: keyof Questions;
  argument: never;
}

serveJob(async ({ home, question, argument }: ReaderJob) => {
  const store = agentStore(home);
  try {
    let prices: PriceTable | undefined;
    // The journal is a store of its own, which a fault in the agent's must not hide.
    using trail = question === "journal" ? undefined : await TrailReader.open(store);
    const source: Source = { home, trail, prices: () => prices ??= readPrices(home) };
    return await QUESTIONS[question](source, argument);
  } catch (error) {
    throw unreadable(store, error);
  }
});
