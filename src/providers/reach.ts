// Whether a provider answers and takes its key, found out without running a model.
import * as z from "zod/mini";
import { reasonOf } from "../base/failure.ts";
import { anthropicHeaders, anthropicPath } from "./anthropic.ts";
import { secretOf } from "./http.ts";
import { HttpStatus, lookUp } from "./look_up.ts";
import { installedModels } from "./ollama_models.ts";
import type { ProviderChoice } from "./provider.ts";

export interface Reach {
  state: "reachable" | "keyRefused" | "unreachable";
  reason?: string;
  /** A local Ollama's models, and whether each can call tools. */
  models?: { name: string; callsTools: boolean }[];
}

export async function reachOf(choice: ProviderChoice): Promise<Reach> {
  try {
    if (choice.name === "ollama") {
      const models = await Array.fromAsync(installedModels(choice));
      return {
        state: "reachable",
        models: models.map(({ name, capabilities }) => ({ name, callsTools: capabilities.includes("tools") })),
      };
    }
    await askWithKey(choice);
    return { state: "reachable" };
  } catch (error) {
    const isKey = error instanceof HttpStatus && [401, 403].includes(error.status);
    return {
      state: isKey ? "keyRefused" : "unreachable",
      reason: secretOf(choice)?.scrub(reasonOf(error)) ?? reasonOf(error),
    };
  }
}

/** The lists of models at OpenRouter and Ollama's cloud are public, so they would prove nothing about a key. */
function askWithKey(choice: ProviderChoice): Promise<unknown> {
  switch (choice.name) {
    case "anthropic":
      return lookUp(choice, anthropicPath(choice, "models"), z.unknown(), {
        headers: anthropicHeaders(secretOf(choice)!),
      });
    case "openrouter":
      return lookUp(choice, "/key", z.unknown());
    case "ollama-cloud":
      return lookUp(choice, "/api/me", z.unknown(), { body: {} });
    default:
      return lookUp(choice, "/models", z.unknown());
  }
}
