// The panel's history drawer. Session 0 is the live conversation.
import { MAX_CHAT_LINE, type ToDesktop } from "../../base/chat_protocol.ts";
import type { Dialogue, Entry } from "../../base/dialogue.ts";
import { failure } from "../../base/failure.ts";
import { t } from "../../base/language.ts";
import { byteLength, oneLine } from "../../base/text.ts";
import { holdsKey } from "../../guard/offered_keys.ts";
import { promptTokens } from "../../providers/usage.ts";
import type { Exchanges } from "./exchanges.ts";
import { clipped, fits, type Outbox } from "./outbox.ts";
import { endingText, proofText, stepDetail } from "./telling.ts";

type Message = Extract<ToDesktop, { t: "transcript" }>["messages"][number];

const FORMATS = ["md", "text", "json"] as const;
const MAX_LISTED = 1000;
/** With these, any one message fits a line. */
const MAX_STEPS = 100;
const MAX_STEP_TEXT = 2000;
const MAX_MESSAGE_TEXT = 200_000;
const ROOM_FOR_ENVELOPE = 4096;

export class History {
  constructor(
    private readonly dialogue: Dialogue,
    private readonly outbox: Outbox,
    private readonly exchanges: Exchanges,
  ) {}

  async list(): Promise<void> {
    const list = (await this.dialogue.conversations()).slice(0, MAX_LISTED).map((
      { id, title, turns, at, isLive, cost },
    ) => ({ id, title: oneLine(title, 200), turns, at, live: isLive || undefined, cost }));
    this.outbox.send({ t: "sessions", list });
  }

  async show(session: number): Promise<void> {
    const messages = newestThatFit(messagesOf(await this.dialogue.transcript(session), this.outbox.isRich));
    this.outbox.send({ t: "transcript", session, chat: session ? undefined : this.exchanges.liveChat, messages });
  }

  /** Only `all` means all. */
  forget(session: number, all: boolean): Promise<void> {
    return this.#thenList(async () => {
      if (!all && !session) throw failure("chat.needsSession");
      await this.dialogue.forget(all ? "all" : session);
    });
  }

  rename(session: number, title: string): Promise<void> {
    return this.#thenList(async () => {
      if (holdsKey(title)) throw failure("chat.noKeys");
      await this.dialogue.rename({ id: session, title: title.trim() || undefined });
    });
  }

  async export(session: number, wanted: string): Promise<void> {
    const format = FORMATS.find((known) => known === wanted);
    if (!format) throw failure("chat.badFormat", { formats: FORMATS.join(", ") });
    const document = await this.dialogue.exported({ id: session, format });
    const message: ToDesktop = { t: "export", session, format, document };
    if (fits(message)) return this.outbox.send(message);
    const id = session || ((await this.dialogue.conversations()).find(({ isLive }) => isLive)?.id ?? 0);
    throw failure("chat.exportTooBig", { id, format });
  }

  async image(digest: string): Promise<void> {
    if (!this.outbox.isRich) return;
    const message: ToDesktop = { t: "image", digest, ...await this.dialogue.image(digest).catch(() => undefined) };
    this.outbox.send(fits(message) ? message : { t: "image", digest });
  }

  /** The drawer waits for a list, even after a refusal. */
  async #thenList(change: () => Promise<void>): Promise<void> {
    try {
      await change();
    } finally {
      await this.list();
    }
  }
}

function messagesOf(entries: Entry[], isRich: boolean): Message[] {
  const messages: Message[] = [];
  /** Holds the steps that no text has followed yet. */
  let open: Message | undefined;
  for (const entry of entries) {
    const { at } = entry;
    if (entry.kind === "step") {
      if (!open || open.steps!.length >= MAX_STEPS) messages.push(open = { role: "agent", text: "", at, steps: [] });
      const { tool, key: step, result, denial, ms, images } = entry;
      const ours = isRich && { step, result: result && clipped(result, MAX_STEP_TEXT), denial, ms, images };
      open.steps!.push({ tool: oneLine(tool, 200), detail: clipped(stepDetail(entry), MAX_STEP_TEXT), ...ours });
      continue;
    }
    const said = saidIn(entry);
    if (!said) continue;
    said.text = clipped(said.text, MAX_MESSAGE_TEXT);
    if (open && said.role === "agent") open.text = said.text;
    else messages.push({ ...said, at });
    open = undefined;
  }
  return messages;
}

function saidIn(entry: Entry): Message | undefined {
  if (entry.kind === "person") return { role: "human", text: entry.text };
  // What is still being written follows as a `delta`.
  if (entry.kind === "agent" && !entry.isStreaming) return { role: "agent", text: entry.text };
  if (entry.kind === "proof") return { role: "system", text: proofText(entry.claims), claims: entry.claims };
  if (entry.kind === "notice") return { role: "system", text: entry.text };
  if (entry.kind !== "ending") return undefined;
  const { outcome, reason, run, cost, turns, calls, tokens } = entry;
  const counts = { turns, calls, input: promptTokens(tokens), output: tokens.output };
  const ending = { outcome, reason: reason && clipped(reason, MAX_STEP_TEXT), ...run && { run, cost, counts } };
  return { role: "system", text: endingText(entry), ending };
}

function newestThatFit(messages: Message[]): Message[] {
  let room = MAX_CHAT_LINE - ROOM_FOR_ENVELOPE;
  const omitted = 1 + messages.findLastIndex((message) => (room -= byteLength(JSON.stringify(message)) + 1) < 0);
  if (omitted === 0) return messages;
  return [{ role: "system", text: t("chat.trimmed", { count: omitted }) }, ...messages.slice(omitted)];
}
