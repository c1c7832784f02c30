import type { Dialogue, State } from "../../base/dialogue.ts";
import type { Block } from "./block.ts";
import type { Dialog } from "./dialogs.ts";
import type { Tone } from "./entry_blocks.ts";

/** What a command may use. */
export interface Stage {
  readonly dialogue: Dialogue;
  readonly state: State;
  /** Gives nothing after Esc. After Ctrl-C it throws, which ends the whole command. */
  show<Result>(dialog: Dialog<Result>): Promise<Result | undefined>;
  /** Shows that `work` is under way. Gives nothing after Esc. */
  wait<Result>(title: string, text: string, work: Promise<Result>): Promise<Result | undefined>;
  /** Adds to the transcript, and not to the conversation. */
  add(block: Block): void;
  note(text: string, tone?: Tone): void;
  themeNames(): Promise<string[]>;
  wearTheme(name: string): Promise<void>;
  togglePanel(): Promise<void>;
  leave(): void;
}
