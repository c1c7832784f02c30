// Which desktop `serve` belongs to. Only MCP sockets are tried: opening a chat socket would evict whoever is on it.
import { CHAT_SOCKET_NAME } from "../../base/chat_protocol.ts";
import type { Compartment } from "../../base/compartment.ts";
import { asFailure } from "../../base/failure.ts";
import { infoOf, parentOf } from "../../base/files.ts";
import { absolute, builtInSocket, variable } from "../../base/home.ts";
import { t } from "../../base/language.ts";
import { narrate } from "../../base/output.ts";
import { byteLength } from "../../base/text.ts";
import { sleep } from "../../base/waiting.ts";
import { discover, type Found, goesWithoutDesktop } from "../../mcp/discovery.ts";
import { type CommandLine, usageError } from "../flags.ts";

const RETRY_MS = { first: 250, longest: 5000 };
const MAX_SOCKET_PATH = 107;

export interface Room {
  chatSocket: string;
  /** Runs get this machine's guarded tools, and the room only talks to them. */
  hasNoDesktop?: boolean;
  /** Absent for a container too, which is reached through docker. */
  mcpSocket?: string;
  /** It is the built-in desktop, which is to be started. */
  needsStart?: boolean;
}

export function chatSocketBeside(mcpSocket: string): string {
  return `${parentOf(mcpSocket)}/${CHAT_SOCKET_NAME}`;
}

/** Waits while a desktop is expected and none answers. Undefined once `signal` aborts. */
export async function findRoom(
  line: CommandLine,
  compartment: Compartment,
  home: string,
  signal: AbortSignal,
): Promise<Room | undefined> {
  const given = line.text("chat-sock") ?? variable("AGENT_SOCK");
  const chatSocket = given && usable(absolute(given));
  const hasNoDesktop = line.has("no-desktop");
  if (hasNoDesktop && chatSocket) return { chatSocket, hasNoDesktop };
  if (line.has("container")) {
    if (!chatSocket) throw usageError("serve.needsChatSocket");
    return { chatSocket };
  }
  const named = line.text("sock") ?? variable("WARRANT_SOCK") ?? variable("SENTINELDESK_SOCK");
  const roomAt = (mcpSocket: string): Room => ({
    chatSocket: chatSocket || usable(chatSocketBeside(mcpSocket)),
    ...hasNoDesktop ? { hasNoDesktop } : { mcpSocket },
  });
  if (named) return roomAt(absolute(named));

  const beside = chatSocket && `${parentOf(chatSocket)}/mcp.sock`;
  if (beside && infoOf(beside)) return roomAt(beside);
  const found = await awaitDesktop(compartment, home, signal);
  if (!found) return undefined;
  const { socket, needsStart } = found;
  const goesWithout = needsStart && (hasNoDesktop || goesWithoutDesktop(Deno.build.os, found));
  if (!chatSocket && goesWithout) throw usageError("serve.noChat");
  if (!chatSocket) return { ...roomAt(socket), needsStart };
  // While its chat is absent too, the desktop is only down.
  if (goesWithout && infoOf(chatSocket)) return { chatSocket, hasNoDesktop: true };
  // The built-in desktop has a room of its own, so it is not the one that was meant.
  return roomAt(socket === builtInSocket(home) ? beside! : socket);
}

function usable(path: string): string {
  if (byteLength(path) > MAX_SOCKET_PATH) throw usageError("serve.longPath", { path, limit: MAX_SOCKET_PATH });
  if (infoOf(path)?.isSocket === false) throw usageError("serve.notSocket", { path });
  return path;
}

async function awaitDesktop(compartment: Compartment, home: string, signal: AbortSignal): Promise<Found | undefined> {
  const askDocker = async (): Promise<string | undefined> => (await import("../docker.ts")).findVolume(compartment);
  let isExpected = false;
  for (let ms = RETRY_MS.first; !signal.aborted; ms = Math.min(2 * ms, RETRY_MS.longest)) {
    try {
      const found = await discover({ os: Deno.build.os, variable, askDocker, builtInSocket: builtInSocket(home) });
      // A desktop that restarts may take its folder away for a moment.
      if (!isExpected || !found.needsStart) return found;
    } catch (error) {
      if (!isExpected) narrate(t("serve.awaitsDesktop", { reason: asFailure(error).message }), "yellow");
      isExpected = true;
    }
    await sleep(ms, signal);
  }
}
