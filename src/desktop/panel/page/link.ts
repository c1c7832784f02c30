// The websocket to the desktop. It keeps coming back, and each time is told the live conversation from its start.
import { type FromPage, ROOM_PATH, type ToPage } from "../messages.ts";
import { keep } from "./kept.ts";
import { change, state } from "./state.ts";
import { entriesOf, type Message, withMessage } from "./thread.ts";

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 10_000;
const EXTENSIONS: Record<string, string> = { text: "txt", json: "json" };

let socket: WebSocket | undefined;

export function socketAddress(path: string): string {
  return new URL(path, location.href).href.replace(/^http/, "ws");
}

export function connect(retryMs = FIRST_RETRY_MS): void {
  socket = new WebSocket(socketAddress(ROOM_PATH));
  socket.onopen = () => retryMs = FIRST_RETRY_MS;
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onclose = () => {
    change({ desktop: "gone", seat: undefined, runtime: undefined, isBusy: false, room: { controller: "nobody" } });
    setTimeout(() => connect(Math.min(retryMs * 2, LONGEST_RETRY_MS)), retryMs);
  };
}

export function send(message: FromPage): void {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

function receive(message: ToPage): void {
  switch (message.t) {
    case "seat":
      return change({ seat: message.seat, desktopLanguage: message.language, entries: [] });
    case "room":
      // A dialog would hide a new prompt, and keep it from being answered.
      if (message.prompt && message.prompt.id !== state.room.prompt?.id) change({ sheet: undefined });
      return change({ room: message, desktop: "here" });
    case "link":
      return receiveLink(message);
    case "sessions":
      return change({ conversations: message.list });
    case "transcript":
      return receiveTranscript(message);
    case "export":
      return download(message);
    case "said":
      change({ chat: message.chat, isAfresh: false });
      break;
    case "progress":
      if (state.pane.kind !== "live" && !message.step && !message.claims) change({ aside: message.detail });
  }
  change({ entries: withMessage(state.entries, message) });
}

function receiveLink({ status, busy }: Message<"link">): void {
  const [before, now] = [state.runtime?.language, status?.language];
  // A language chosen here holds until the runtime takes it up, or is given another.
  if (now && (now === state.chosenLanguage || (before && before !== now))) {
    keep("language", undefined);
    change({ chosenLanguage: undefined });
  }
  change({ runtime: status, isBusy: busy });
}

function receiveTranscript(message: Message<"transcript">): void {
  const { pane } = state;
  if (!message.session) {
    const entries = entriesOf(message, message.at);
    change({ entries, chat: message.chat || state.chat, isAfresh: false });
  } else if (pane.kind === "past" && pane.conversation.id === message.session) {
    change({ pane: { ...pane, entries: entriesOf(message) } });
  }
}

function download({ session, format, document: text }: Message<"export">): void {
  if (!text) return;
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  anchor.download = `warrant-${session || "conversation"}.${
    Object.hasOwn(EXTENSIONS, format) ? EXTENSIONS[format] : "md"
  }`;
  anchor.click();
  URL.revokeObjectURL(anchor.href);
}
