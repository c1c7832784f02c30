import type { Compartment } from "../base/compartment.ts";
import { homePath } from "../base/home.ts";
import { type Settle, whenLoaded } from "../base/monitored_worker.ts";
import type { Questions } from "./reader.ts";

/** Puts one question to a reader, whose grant is Warrant's home and nothing else. */
export function askReader<Question extends keyof Questions>(
  compartment: Compartment,
  question: Question,
  argument: Parameters<Questions[Question]>[1],
  settle: Settle = () => compartment.settle(),
): ReturnType<Questions[Question]> {
  const home = homePath();
  const reader = compartment.startWorker("reader", { home: [home] });
  return reader.run({ home, question, argument }, whenLoaded(settle)).finally(() =>
    reader.end(undefined)
  ) as ReturnType<
    Questions[Question]
  >;
}
