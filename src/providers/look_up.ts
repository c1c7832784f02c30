import type * as z from "zod/mini";
import { limited } from "../base/limited.ts";
import { parseShape } from "../base/shape.ts";
import { bearer, secretOf } from "./http.ts";
import type { ProviderChoice } from "./provider.ts";

const ANSWER_MS = 10_000;
const MAX_ANSWER_BYTES = 16 << 20;

export class HttpStatus extends Error {
  constructor(readonly status: number) {
    super(`HTTP ${status}`);
  }
}

/** One small question to a provider, which runs no model and is not retried. A `body` makes it a POST. */
export async function lookUp<T>(
  choice: ProviderChoice,
  path: string,
  shape: z.ZodMiniType<T>,
  { body, headers = bearer(secretOf(choice)) }: { body?: object; headers?: Record<string, string> } = {},
): Promise<T> {
  const response = await fetch(choice.url + path, {
    method: body ? "POST" : "GET",
    headers,
    body: body && JSON.stringify(body),
    redirect: "manual",
    signal: AbortSignal.timeout(ANSWER_MS),
  });
  if (response.ok) {
    return parseShape(shape, await limited(response, MAX_ANSWER_BYTES).json(), (problem) => new Error(problem));
  }
  await response.body?.cancel();
  throw new HttpStatus(response.status);
}
