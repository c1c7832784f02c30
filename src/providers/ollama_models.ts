// Which model an Ollama server will run for us, and what it can do.
import * as z from "zod/mini";
import { EXIT, Failure, failure, reasonOf } from "../base/failure.ts";
import { parseShape } from "../base/shape.ts";
import type { Endpoint } from "./provider.ts";

const ANSWER_MS = 10_000;
const SUGGESTED_MODEL = "qwen3:8b";

const Tags = z.object({
  models: z.nullable(z.array(z.object({ name: z.string(), remote_host: z.optional(z.string()) }))),
});
const Details = z.object({
  capabilities: z.optional(z.array(z.string())),
  model_info: z.nullish(z.record(z.string(), z.unknown())),
  remote_host: z.optional(z.string()),
});

export interface OllamaModel {
  name: string;
  capabilities: string[];
  /** The longest context that it was trained for. */
  maxContext?: number;
  /** Set for a cloud model, which a local server only forwards. */
  remoteHost?: string;
}

/** The named model, or else the newest installed one that can call tools and runs on that server. */
export async function findModel(endpoint: Endpoint, named: string | undefined, isGuess: boolean): Promise<OllamaModel> {
  const values = { url: endpoint.url, model: named ?? SUGGESTED_MODEL };
  try {
    if (named) {
      const model = await describe(endpoint, named);
      if (!model) throw failure("ollama.notInstalled", values, EXIT.noProvider);
      if (!model.capabilities.includes("tools")) throw failure("ollama.noTools", values);
      return model;
    }
    const tags = await ask(endpoint, "/api/tags", Tags);
    if (!tags) throw new Error("HTTP 404");
    for (const { name, remote_host } of tags.models ?? []) {
      const model = remote_host ? undefined : await describe(endpoint, name).catch(() => undefined);
      if (model?.capabilities.includes("tools") && !model.remoteHost) return model;
    }
    throw failure(isGuess ? "provider.none" : "ollama.noModel", values, EXIT.noProvider);
  } catch (error) {
    if (error instanceof Failure) throw error;
    if (isGuess) throw failure("provider.none", { model: SUGGESTED_MODEL }, EXIT.noProvider);
    throw failure("ollama.unreachable", { ...values, reason: reasonOf(error) });
  }
}

async function describe(endpoint: Endpoint, name: string): Promise<OllamaModel | undefined> {
  const details = await ask(endpoint, "/api/show", Details, { model: name });
  if (!details) return undefined;
  const maxContext = details.model_info?.[`${details.model_info["general.architecture"]}.context_length`];
  return {
    name,
    capabilities: details.capabilities ?? [],
    maxContext: typeof maxContext === "number" && maxContext > 0 ? maxContext : undefined,
    remoteHost: details.remote_host || (/[:-]cloud$/.test(name) ? "ollama.com" : undefined),
  };
}

/** Undefined for a 404. */
async function ask<T>(
  endpoint: Endpoint,
  path: string,
  shape: z.ZodMiniType<T>,
  body?: object,
): Promise<T | undefined> {
  const response = await fetch(endpoint.url + path, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    redirect: "manual",
    signal: AbortSignal.timeout(ANSWER_MS),
  });
  if (response.ok) return parseShape(shape, await response.json(), (problem) => new Error(problem));
  await response.body?.cancel();
  if (response.status !== 404) throw new Error(`HTTP ${response.status}`);
}
