// SKELETON (browser).
import type { DesktopTool } from "../tool.ts";

export const BROWSER_TOOLS: DesktopTool[] = [];
