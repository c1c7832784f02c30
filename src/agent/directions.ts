// What a person may tell a run while it goes on. The monitor hands each over as its answer to `directions`.

export type Direction =
  /** Joins the conversation before the next request, as a `steered` event. */
  | { kind: "steer"; text: string }
  | { kind: "mode"; asksBeforeChanges: boolean }
  /** Before the next request. */
  | { kind: "fold" }
  /** Before the next request the run ends as interrupted, with `isHandedOver`, so that another model can carry it on. */
  | { kind: "handOver" };

/** For a run that a face started. */
export interface Audience {
  /**
   * `person`: `ask_human` is the monitor's request `question` ({text, options}), which gives the answer or undefined.
   * `room`: an `ask` rule goes to the desktop's `ask_human`, and only a yes is a yes.
   */
  asks: "person" | "room";
  foldsFirst?: boolean;
}
