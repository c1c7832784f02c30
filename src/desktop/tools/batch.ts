// SKELETON (acting).
import type { DesktopTool } from "../tool.ts";

export const BATCH_TOOLS: DesktopTool[] = [];
