import type { Compartment } from "../base/compartment.ts";
import { homePath } from "../base/home.ts";
import type { Questions } from "./reader.ts";

/**
 * Puts one question to a reader, whose grant is Warrant's home and nothing else.
 * Deno loads a Worker with its parent's rights, so the parent can give those up only in `loaded`.
 */
export function askReader<Question extends keyof Questions>(
  compartment: Compartment,
  question: Question,
  argument: Parameters<Questions[Question]>[1],
  loaded: () => void = () => compartment.settle(),
): ReturnType<Questions[Question]> {
  const home = homePath();
  const reader = compartment.startWorker("reader", { home: [home] });
  return reader.run({ home, question, argument }, { loaded }).finally(() => reader.end(undefined)) as ReturnType<
    Questions[Question]
  >;
}
