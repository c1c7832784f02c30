import * as z from "zod";
import { EVENT_METHOD } from "../../base/desktop_protocol.ts";
import { type DesktopTool, READS, SPEAKS, timeout, tool, ToolError } from "../tool.ts";

const TOPICS = ["control", "room", "windows", "focus", "desktop"];
/** In the protocol, and never sent by this desktop. */
const SILENT_TOPICS = ["recording"];

export const ROOM_TOOLS: DesktopTool[] = [
  tool({
    name: "room_state",
    nature: READS,
    description: "Says who is watching, and who has the controls.",
    run: (_, { room }) => room.state(),
  }),
  tool({
    name: "request_control",
    nature: SPEAKS,
    description: "Takes the controls when they are free, or asks the person who has them.",
    input: { timeout_ms: timeout(45_000) },
    async run({ timeout_ms }, { room, signal }): Promise<string | object> {
      const reason = await room.requestControls(timeout_ms, signal);
      if (reason) throw new ToolError({ granted: false, reason, hint: "Reading still works. Ask again later." });
      return room.people.size === 0
        ? "You have the controls. Nobody is watching."
        : { granted: true, reason: "granted" };
    },
  }),
  tool({
    name: "release_control",
    nature: SPEAKS,
    description: "Gives the controls back.",
    run(_, { room }): string {
      room.release();
      return "You do not have the controls now.";
    },
  }),
  tool({
    name: "ask_human",
    nature: SPEAKS,
    description: "Asks the person who is watching a question, and waits for the answer.",
    input: {
      question: z.string().min(1).max(4000),
      options: z.array(z.string().max(200)).max(20).optional(),
      timeout_ms: timeout(120_000),
    },
    async run({ question, options, timeout_ms }, { room, signal }): Promise<object> {
      const result = await room.ask({ kind: "question", text: question, options }, timeout_ms, signal);
      if ("answer" in result) return { answered: true, ...result };
      throw new ToolError({ answered: false, ...result, hint: "Do not guess. Put the question in your answer." });
    },
  }),
  tool({
    name: "subscribe_events",
    nature: READS,
    description: "Chooses the events that this connection is sent, in place of any chosen before.",
    input: { topics: z.array(z.string()).optional().describe(TOPICS.join(", ")) },
    run({ topics: given }, { subscribe }): object {
      const topics = given?.length ? [...new Set(given)] : TOPICS;
      const unknown = topics.find((topic) => ![...TOPICS, ...SILENT_TOPICS].includes(topic));
      if (unknown !== undefined) throw new ToolError(`There is no topic ${unknown}. There are: ${TOPICS.join(", ")}.`);
      subscribe(topics);
      const unavailable = topics.filter((topic) => SILENT_TOPICS.includes(topic));
      return { subscribed: topics, method: EVENT_METHOD, ...unavailable.length > 0 && { unavailable } };
    },
  }),
  tool({
    name: "unsubscribe_events",
    nature: READS,
    description: "Stops all events to this connection.",
    run(_, { subscribe }): object {
      subscribe([]);
      return { subscribed: [] };
    },
  }),
  tool({
    name: "action_log",
    nature: READS,
    description: "Lists the latest calls made to this desktop, oldest first.",
    input: {
      limit: z.int().min(1).default(50),
      filter: z.string().default("").describe("Part of a tool's name"),
      clear: z.boolean().optional(),
    },
    changes: ({ clear }) => clear === true,
    run({ limit, filter, clear }, { log }): object {
      const entries = log.latest(limit, filter);
      if (clear) log.clear();
      return { count: entries.length, entries, ...clear && { cleared: true } };
    },
  }),
];
