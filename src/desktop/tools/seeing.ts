// SKELETON (seeing).
import type { DesktopTool } from "../tool.ts";

export const SEEING_TOOLS: DesktopTool[] = [];
