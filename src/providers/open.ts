import type { ProviderName } from "./kinds.ts";
import type { Adapter } from "./provider.ts";

const ADAPTERS: Record<ProviderName, () => Promise<Adapter>> = {
  anthropic: () => import("./anthropic.ts"),
  openai: () => import("./responses.ts"),
  openrouter: () => import("./chat.ts"),
  "openai-compatible": () => import("./chat.ts"),
  ollama: () => import("./ollama.ts"),
  "ollama-cloud": () => import("./ollama.ts"),
  "claude-code": () => import("./claude_code.ts"),
  script: () => import("./script.ts"),
};

/** Loads one adapter, and no other. */
export function adapterFor(name: ProviderName): Promise<Adapter> {
  return ADAPTERS[name]();
}
