// SKELETON (acting).
import type { DesktopTool } from "../tool.ts";

export const CLIPBOARD_TOOLS: DesktopTool[] = [];
