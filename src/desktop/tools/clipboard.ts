import * as z from "zod";
import { type DesktopTool, READS, tool } from "../tool.ts";
import { MAX_CLIPBOARD_BYTES } from "../x/clipboard.ts";

const bytesIn = (text: string): number => new TextEncoder().encode(text).length;

export const CLIPBOARD_TOOLS: DesktopTool[] = [
  tool({
    name: "get_clipboard",
    nature: READS,
    description: "Gives the text on the desktop's clipboard: what was last copied.",
    run: (_, { desktop, signal }) => desktop.clipboard.get(signal),
  }),
  tool({
    name: "set_clipboard",
    nature: { risk: "write", visibility: "hidden", requiresControl: false },
    description: "Copies text to the desktop's clipboard, to paste with ctrl+v.",
    input: {
      text: z.string().refine((text) => bytesIn(text) <= MAX_CLIPBOARD_BYTES, "Longer than 1 MiB")
        .refine((text) => text.isWellFormed(), "Holds half of a surrogate pair"),
    },
    run: ({ text }, { desktop }) => desktop.clipboard.set(text).then(() => ({ copied_bytes: bytesIn(text) })),
  }),
];
