// SKELETON (system).
import type { DesktopTool } from "../tool.ts";

export const SYSTEM_TOOLS: DesktopTool[] = [];
