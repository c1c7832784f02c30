// Which model an Ollama server will run for us, and what it can do.
import * as z from "zod/mini";
import { EXIT, Failure, failure, reasonOf } from "../base/failure.ts";
import { HttpStatus, lookUp } from "./look_up.ts";
import type { ProviderChoice } from "./provider.ts";

export const OLLAMA_CLOUD_HOST = "ollama.com";
export const SUGGESTED_MODEL = "qwen3:8b";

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

export function isCloudModel(name: string): boolean {
  return /[:-]cloud$/.test(name);
}

/** The named model, or else the newest installed one that can call tools and runs on that server. */
export async function findModel(choice: ProviderChoice): Promise<OllamaModel> {
  const values = { url: choice.url, model: choice.model ?? SUGGESTED_MODEL };
  try {
    if (choice.model) {
      const model = await describe(choice, choice.model);
      if (!model.capabilities.includes("tools")) throw failure("ollama.noTools", values);
      return model;
    }
    for await (const model of installedModels(choice)) if (model.capabilities.includes("tools")) return model;
    throw failure(choice.isGuess ? "provider.none" : "ollama.noModel", values, EXIT.noProvider);
  } catch (error) {
    if (error instanceof Failure) throw error;
    const status = error instanceof HttpStatus && error.status;
    if (status === 404 && choice.model) throw failure("ollama.notInstalled", values, EXIT.noProvider);
    if (status === 401) throw failure("provider.keyRefused", { provider: choice.name, reason: reasonOf(error) });
    if (choice.isGuess && choice.name === "ollama") throw failure("provider.none", values, EXIT.noProvider);
    throw failure("ollama.unreachable", { ...values, reason: reasonOf(error) });
  }
}

/** Those that run on the server itself, newest first. */
export async function* installedModels(choice: ProviderChoice): AsyncGenerator<OllamaModel> {
  for (const { name, remote_host } of (await lookUp(choice, "/api/tags", Tags)).models ?? []) {
    const model = remote_host ? undefined : await describe(choice, name).catch(() => undefined);
    if (model && !model.remoteHost) yield model;
  }
}

async function describe(choice: ProviderChoice, name: string): Promise<OllamaModel> {
  const details = await lookUp(choice, "/api/show", Details, { body: { model: name } });
  const maxContext = details.model_info?.[`${details.model_info["general.architecture"]}.context_length`];
  return {
    name,
    capabilities: details.capabilities ?? [],
    maxContext: typeof maxContext === "number" && maxContext > 0 ? maxContext : undefined,
    remoteHost: details.remote_host || (isCloudModel(name) ? OLLAMA_CLOUD_HOST : undefined),
  };
}
