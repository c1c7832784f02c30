// The server's part: puts to the room each host that the proxy needs a yes for.
import policy from "../../../policy/network.json" with { type: "json" };
import type { Monitor } from "../../base/worker_job.ts";
import { BUSY, type Room } from "../room.ts";
import type { Answer } from "./consent.ts";

const MAX_TOLD = 10;

export async function promptForHosts(room: Room, monitor: Monitor): Promise<never> {
  for (;;) {
    const text = String(await monitor.ask("nextHost"));
    const result = await room.ask({ kind: "host", text }, policy.limits.answerMs, monitor.stopped);
    let answer: Answer;
    if ("answer" in result) answer = result.answer === "yes" ? "yes" : "no";
    else answer = room.people.size === 0 ? "nobody" : result.reason === BUSY ? "busy" : "silence";
    if (answer === "nobody" && room.unattendedHosts.size < MAX_TOLD) room.unattendedHosts.add(text);
    monitor.tell("hostAnswer", answer);
  }
}
