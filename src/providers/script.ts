// Fixed turns from a file, in place of a model.
import * as z from "zod/mini";
import { withPattern } from "../base/bounded_pattern.ts";
import { failure } from "../base/failure.ts";
import { t } from "../base/language.ts";
import { isRecord } from "../base/shape.ts";
import { readUserJson } from "../base/user_json.ts";
import { outputOf } from "../mcp/outcome.ts";
import type { Message, Provider, ProviderChoice, Reply, Request } from "./provider.ts";
import { NO_TOKENS } from "./usage.ts";

const MAX_BYTES = 16 << 20;
const FIND = /\{\{(find|number):(.+?)\}\}(?!\})/gs;

/** Strict, so that a misspelt key is an error and not a turn that does nothing. */
const Script = z.array(z.strictObject({
  text: z.optional(z.string()),
  calls: z.optional(z.array(z.strictObject({
    name: z.string(),
    arguments: z.optional(z.record(z.string(), z.unknown())),
  }))),
})).check(z.minLength(1));

export function requestBody({ system, tools, messages }: Request): object {
  return { system, tools, messages };
}

/** What a pattern's first group, or else the whole of it, matches in the newest result where it matches. */
function found(pattern: string, messages: Message[]): string {
  for (const message of messages.toReversed()) {
    const match = message.role === "tool" && withPattern(pattern, "m", (made) => made.exec(outputOf(message.content)));
    if (typeof match === "string") throw failure(`script.${match}`, { pattern });
    if (match) return match[1] ?? match[0];
  }
  throw failure("script.notFound", { pattern });
}

function checked(pattern: string): string {
  try {
    return new RegExp(pattern, "m").source;
  } catch {
    throw failure("script.badPattern", { pattern });
  }
}

function withFinds(value: unknown, find: (pattern: string) => string): unknown {
  if (Array.isArray(value)) return value.map((item) => withFinds(item, find));
  if (isRecord(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withFinds(item, find)]));
  }
  if (typeof value !== "string") return value;
  const text = value.replace(FIND, (_, _kind, pattern) => find(pattern));
  return value.startsWith("{{number:") && /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : text;
}

export function open({ name, model, context }: ProviderChoice): Provider {
  const script = readUserJson(model!, Script, MAX_BYTES);
  // A broken pattern is refused before any turn has changed something.
  withFinds(script.map(({ calls }) => calls), checked);
  const turns = script.values();
  return {
    profile: { provider: name, model: model!, hasVision: true, window: context },
    isFree: true,
    reply({ messages }): Promise<Reply> {
      // Asked for proof when it has no more turns, a script stands by its answer.
      const last = messages.at(-2);
      const standing = last?.role === "assistant" && last.reply.calls.length === 0 && last.reply.text;
      const { text = "", calls = [] } = turns.next().value ?? { text: standing || t("script.ended") };
      const lastResult = messages.findLast((message) => message.role === "tool");
      const filled = (words: string): string =>
        words.replaceAll("{{output}}", () => outputOf(lastResult?.content ?? []));
      return Promise.resolve({
        text: filled(text),
        calls: calls.map(({ name, arguments: given = {} }, index) => ({
          id: `script_${messages.length}_${index}`,
          name,
          arguments: {
            ...withFinds(given, (pattern) => found(pattern, messages)) as object,
            ...name === "finish" && typeof given.answer === "string" && { answer: filled(given.answer) },
          },
        })),
        stop: "end",
        usage: NO_TOKENS,
      });
    },
  };
}
