// SKELETON (a11y).
import type { DesktopTool } from "../tool.ts";

export const WIDGET_TOOLS: DesktopTool[] = [];
