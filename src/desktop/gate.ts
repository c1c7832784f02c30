// The checks on a call, in the protocol's order: existence, policy, arguments, controls, approval.
import { parseShape } from "../base/shape.ts";
import type { Narrowing } from "../base/narrowing.ts";
import type { Need } from "./needs.ts";
import type { Room } from "./room.ts";
import { type DesktopTool, SPEAKS, ToolError } from "./tool.ts";
import { availableTools, isAvailable, TOOLS } from "./tools/catalogue.ts";

const APPROVAL_MS = 60_000;
const TO_INSTALL: Record<Need, string> = {
  accessibility: "at-spi2-core and dbus",
  browser: "Chromium or Chrome",
  ocr: "tesseract-ocr",
  recording: "ffmpeg",
};

export interface Admitted {
  tool: DesktopTool;
  args: Record<string, unknown>;
  /** It may not go on once a person has the controls. */
  yieldsToPeople: boolean;
  isDangerous: boolean;
  needsApproval: boolean;
}

export function listedTools(narrowing: Narrowing): object[] {
  return availableTools().filter((tool) => verdictOn(tool, narrowing) !== "refuse").map(({ listing }) => listing);
}

/** All but the approval. Throws the refusal, with its denial kind. */
export function check(name: string, given: Record<string, unknown>, narrowing: Narrowing, room: Room): Admitted {
  const tool = TOOLS.get(name);
  if (!tool) throw new ToolError(`There is no tool named ${JSON.stringify(name)}.`, "unknown_tool");
  if (!isAvailable(tool)) {
    const programs = [tool.needs!].flat().map((need) => TO_INSTALL[need]).join(", or ");
    const missing = `${name} needs ${programs}, which this machine lacks.`;
    throw new ToolError(`${missing} Its owner can install that: \`warrant doctor\` says how.`, "unknown_tool");
  }
  const parsed = tool.shape.safeParse(given);
  const hasSideEffect = parsed.success && Boolean(tool.changes?.(parsed.data));
  const verdict = verdictOn(tool, narrowing, hasSideEffect);
  if (verdict === "refuse") throw new ToolError(`This connection's policy does not allow this ${name}.`, "policy");
  if (given.as_root === true) throw new ToolError("Nothing on this desktop runs as root.", "policy");
  const valid = Object.keys(tool.shape.shape).join(", ") || "none";
  const args = parsed.data ??
    parseShape(
      tool.shape,
      given,
      (problem) => new ToolError(`${problem}. Valid arguments: ${valid}.`, "bad_arguments"),
    );

  const yieldsToPeople = hasSideEffect || (tool.nature.risk !== "read" && tool.nature !== SPEAKS);
  if (yieldsToPeople && room.personHolds) throw new ToolError("A person has the controls.", "room");
  if (tool.nature.requiresControl && !room.agentHolds) throw new ToolError("Call request_control first.", "room");
  const isDangerous = tool.nature.risk === "danger" || hasSideEffect;
  return { tool, args, yieldsToPeople, isDangerous, needsApproval: verdict === "ask" };
}

export async function admit(
  name: string,
  given: Record<string, unknown>,
  narrowing: Narrowing,
  room: Room,
  signal: AbortSignal,
): Promise<Admitted> {
  const admitted = check(name, given, narrowing, room);
  if (!admitted.needsApproval) return admitted;
  const result = await room.ask({ kind: "approval", text: `${name} ${JSON.stringify(given)}` }, APPROVAL_MS, signal);
  if ("reason" in result) throw new ToolError(`Not approved: ${result.reason}.`, "approval");
  if (result.answer !== "yes") throw new ToolError("Not approved: the person said no.", "approval");
  // The controls may have moved meanwhile.
  return check(name, given, narrowing, room);
}

function verdictOn({ name, nature }: DesktopTool, narrowing: Narrowing, hasSideEffect = false): string {
  const isDangerous = nature.risk === "danger" || hasSideEffect;
  return narrowing.judge({ name, isChange: nature.risk !== "read" || hasSideEffect, isDangerous });
}
