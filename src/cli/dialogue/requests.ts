// All that a face's Worker may ask of the dialogue, and the shape of each request.
import * as z from "zod/mini";
import type { Audience } from "../../agent/directions.ts";
import type { Dialogue } from "../../base/dialogue.ts";
import { failure } from "../../base/failure.ts";
import { chosenTexts } from "../../base/language.ts";
import type { RequestTable } from "../../base/monitored_worker.ts";
import { parseShape } from "../../base/shape.ts";

const LONGEST_MESSAGE = 1 << 20;
const ONLY_FOR_A_PERSON = ["connect", "setMode", "setTerminal"];

type Shapes = { [Name in keyof Dialogue]: z.ZodMiniType<Parameters<Dialogue[Name]>[0]> };

function shapes(): Shapes {
  const upTo = (length: number): z.ZodMiniString<string> => z.string().check(z.trim(), z.maxLength(length));
  const nothing = z.pipe(z.unknown(), z.transform(() => undefined));
  const id = z.int().check(z.gte(0));
  const message = upTo(LONGEST_MESSAGE).check(z.minLength(1));
  const name = upTo(200).check(z.regex(/^[^\p{C}]+$/u));
  return {
    ...{ news: nothing, stop: nothing, startAfresh: nothing, foldCost: nothing, fold: nothing },
    ...{ providers: nothing, conversations: nothing },
    say: message,
    answer: z.object({ id, answer: z.optional(upTo(LONGEST_MESSAGE)) }),
    resume: id,
    remember: message,
    connect: z.object({ provider: name, key: z.optional(upTo(8192)), address: z.optional(upTo(2000)) }),
    setModel: z.object({ provider: name, model: name }),
    setMode: z.enum(["auto", "ask"]),
    setLanguage: name,
    setTerminal: z.object({ showsPanel: z.optional(z.boolean()), theme: z.optional(name) }),
    transcript: id,
    exported: z.object({ id, format: z.enum(["md", "text", "json"]) }),
    image: upTo(64),
    rename: z.object({ id, title: z.optional(upTo(10_000)) }),
    forget: z.union([id, z.literal("all")]),
  };
}

export function requestsOf(dialogue: Dialogue, asks: Audience["asks"]): RequestTable {
  const granted = Object.entries(shapes()).filter(([name]) => asks === "person" || !ONLY_FOR_A_PERSON.includes(name));
  const handlers = granted.map(([name, shape]) => [name, (payload: unknown): unknown => {
    if (typeof payload === "string" && payload.length > LONGEST_MESSAGE) {
      throw failure("dialogue.tooLong", { length: payload.length, limit: LONGEST_MESSAGE });
    }
    const argument = parseShape<unknown>(
      shape,
      payload,
      (problem) => failure("dialogue.badRequest", { name, problem }),
    );
    return dialogue[name as keyof Dialogue](argument as never);
  }]);
  return { ...Object.fromEntries(handlers), texts: chosenTexts };
}
