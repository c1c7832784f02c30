// Fixed turns from a file, in place of a model.
import * as z from "zod/mini";
import { t } from "../base/language.ts";
import { readUserJson } from "../base/user_json.ts";
import { outputOf } from "../mcp/outcome.ts";
import type { Provider, ProviderChoice, Reply, Request } from "./provider.ts";
import { NO_TOKENS } from "./usage.ts";

const MAX_BYTES = 16 << 20;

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

export function open({ name, model, context }: ProviderChoice): Provider {
  const turns = readUserJson(model!, Script, MAX_BYTES).values();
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
          arguments: name === "finish" && typeof given.answer === "string"
            ? { ...given, answer: filled(given.answer) }
            : given,
        })),
        stop: "end",
        usage: NO_TOKENS,
      });
    },
  };
}
