import type { Provider, ProviderChoice } from "./provider.ts";

/** Loads the chosen adapter, and no other. */
export async function openProvider(choice: ProviderChoice): Promise<Provider> {
  switch (choice.name) {
    case "anthropic":
      return (await import("./anthropic.ts")).openAnthropic(choice);
    case "ollama":
      return await (await import("./ollama.ts")).openOllama(choice);
    case "script":
      return (await import("./script.ts")).openScript(choice.path);
  }
}
