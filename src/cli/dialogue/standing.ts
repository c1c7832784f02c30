// The part of a face's state that comes from the setup and the conversation's figures.
import type { State } from "../../base/dialogue.ts";
import { MODELS, windowOf } from "../../providers/models.ts";
import { languages } from "../choose_language.ts";
import type { Setup } from "./setup.ts";
import type { Thread } from "./thread.ts";

export function standing(setup: Setup, { id: conversation, tally }: Thread): Omit<State, "mode" | "isBusy"> {
  const { whyNotReady, provider, language, config: { terminal }, choice } = setup;
  const { meter, latestStart } = tally;
  // A server that was asked for its model has named it only to a run.
  const model = setup.model ?? (latestStart?.provider === provider ? latestStart?.model : undefined);
  if (!tally.isOn({ provider, model })) meter.window = choice && (choice.context ?? listedWindow(choice.name, model));
  return {
    ...{ whyNotReady, provider, model, language, conversation, meter },
    languages: languages(),
    terminal: { showsPanel: terminal?.showsPanel, theme: terminal?.theme },
  };
}

function listedWindow(provider: string, model = ""): number | undefined {
  return MODELS.find((listed) => listed.provider === provider && listed.id === model)?.window ?? windowOf(model);
}
