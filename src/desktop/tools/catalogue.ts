import { programFor } from "../needs.ts";
import type { DesktopTool } from "../tool.ts";
import { WIDGET_TOOLS } from "./widgets.ts";
import { BROWSER_TOOLS } from "./browser.ts";
import { SEEING_TOOLS } from "./seeing.ts";
import { BATCH_TOOLS } from "./batch.ts";
import { CLIPBOARD_TOOLS } from "./clipboard.ts";
import { SYSTEM_TOOLS } from "./system.ts";
import { COMMAND_TOOLS } from "./commands.ts";
import { FILE_TOOLS } from "./files.ts";
import { INPUT_TOOLS } from "./input.ts";
import { ROOM_TOOLS } from "./room.ts";
import { SCREEN_TOOLS } from "./screen.ts";
import { WAITING_TOOLS } from "./waiting.ts";
import { WINDOW_TOOLS } from "./windows.ts";

/** Every tool, whether or not this machine can run it. */
export const TOOLS: ReadonlyMap<string, DesktopTool> = new Map(
  [
    SCREEN_TOOLS,
    INPUT_TOOLS,
    WINDOW_TOOLS,
    WAITING_TOOLS,
    COMMAND_TOOLS,
    FILE_TOOLS,
    ROOM_TOOLS,
    SEEING_TOOLS,
    WIDGET_TOOLS,
    BROWSER_TOOLS,
    BATCH_TOOLS,
    CLIPBOARD_TOOLS,
    SYSTEM_TOOLS,
  ].flat()
    .map((tool) => [tool.name, tool]),
);

export function isAvailable({ needs }: DesktopTool): boolean {
  return !needs || [needs].flat().some((need) => programFor(need) !== undefined);
}

export function availableTools(): DesktopTool[] {
  return [...TOOLS.values()].filter(isAvailable);
}
