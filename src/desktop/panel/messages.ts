// Between the panel's server and its page. The page is served from a folder with a secret name, which is also the path
// of its cookie, so every address in it must be relative: `panel.js`, `panel.css`, `room`, `screen`, `image/DIGEST`.
import type { ToDesktop, ToRuntime } from "../../base/chat_protocol.ts";
import type { View } from "../owner_messages.ts";

/** Websockets. `screen` carries RFB, and its input counts only while the page has the controls. */
export const ROOM_PATH = "room";
export const SCREEN_PATH = "screen";
/** Followed by a digest from a step's `images`. */
export const IMAGE_PATH = "image/";
/** A longer message from a page closes its socket. */
export const MAX_PAGE_MESSAGE = 256 << 10;

export type RuntimeStatus = Extract<ToDesktop, { t: "hello" | "status" }>;

export type FromPage =
  | { t: "take" | "release" }
  /** `yes` or `no`, unless the prompt is a question. */
  | { t: "answer"; prompt: number; answer: string }
  | Exclude<ToRuntime, { t: "welcome" | "pty.open" | "image" }>;

/**
 * A page that connects is sent `seat`, then the live conversation so far as the messages that made it (a `transcript`,
 * if there was one, then `said`, `step`, `delta`, `done` and the rest, each with its first `at`), then `link` and `room`.
 * So it starts from an empty thread each time that it connects.
 */
export type ToPage =
  /** The screen is at `screen?seat=SEAT`, and closes with this socket. `language` is the desktop's own. */
  | { t: "seat"; seat: string; language: string }
  /** The whole state, each time that it changes. */
  | ({ t: "room" } & View)
  /** Likewise, in place of `hello` and `status`. No `status`: no runtime is connected. `busy`: a run is under way. */
  | { t: "link"; status?: RuntimeStatus; busy: boolean }
  /**
   * A person's words, to every page, the sender's too. All pages adopt `chat`. `fresh`: it is a new id and no run was
   * under way, so the thread starts again with these words.
   */
  | { t: "said"; chat: string; text: string; fresh: boolean; at: number }
  /**
   * `export` and a past `transcript` go only to the page that asked. Missing texts, numbers and lists are filled with
   * their zero values. `failed` with no text: the runtime went away, or none was there to hear a `say`.
   */
  | (Exclude<ToDesktop, { t: "hello" | "status" | "image" | "pty.close" }> & { at: number });
