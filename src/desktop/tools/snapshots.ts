import * as z from "zod";
import { MAX_NOTE } from "../system/snapshot_messages.ts";
import { askAboutSnapshots, recorder } from "../system/system.ts";
import { type DesktopTool, OFF_SCREEN, READS, tool, ToolError } from "../tool.ts";

const name = z.string().min(1).max(60);

export const SNAPSHOT_TOOLS: DesktopTool[] = [
  tool({
    name: "snapshot_create",
    nature: { risk: "write", visibility: "hidden", requiresControl: false },
    description: "Saves a restore point of the home folder, so that a risky change can be undone. " +
      "Shared folders are not in it.",
    input: { name, note: z.string().max(MAX_NOTE).optional() },
    run: (args) => askAboutSnapshots({ op: "create", ...args }),
  }),
  tool({
    name: "snapshot_list",
    nature: READS,
    description: "Lists the home folder's restore points.",
    run: () => askAboutSnapshots({ op: "list" }),
  }),
  tool({
    name: "snapshot_restore",
    nature: OFF_SCREEN,
    description:
      "Rolls the home folder back to a restore point, which removes newer files. The present state is saved " +
      "first. Close applications before: they keep what they had open.",
    input: { name },
    run({ name }): Promise<object> {
      if (recorder.isRecording) throw new ToolError("The recording would be lost. Call stop_recording first.");
      return askAboutSnapshots({ op: "restore", name });
    },
  }),
  tool({
    name: "snapshot_delete",
    nature: OFF_SCREEN,
    description: "Deletes a restore point that you made.",
    input: { name },
    run: ({ name }) => askAboutSnapshots({ op: "delete", name }),
  }),
];
