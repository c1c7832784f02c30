import * as z from "zod";
import { findText } from "../seeing/finding.ts";
import { readText } from "../seeing/reading.ts";
import { Sight } from "../seeing/sight.ts";
import { type DesktopTool, READS, tool } from "../tool.ts";

const LOOK = {
  x: z.int().optional(),
  y: z.int().optional(),
  width: z.int().min(1).optional(),
  height: z.int().min(1).optional(),
  source: z.enum(["auto", "accessibility", "ocr"]).optional(),
  lang: z.string().regex(/^\w[\w+]{0,63}$/).optional().describe("For OCR, such as eng or spa+eng"),
};

export const SEEING_TOOLS: DesktopTool[] = [
  tool({
    name: "read_screen_text",
    nature: READS,
    needs: ["accessibility", "ocr"],
    description: "Reads the text on the screen or in a region, without a picture: from accessibility, else by OCR.",
    input: LOOK,
    run: async (look, call) => await readText(await Sight.of(look, call)),
  }),
  tool({
    name: "find_text",
    nature: READS,
    needs: ["accessibility", "ocr"],
    description: "Finds a word or phrase on the screen, in any case, and gives the x and y to click, best match first.",
    input: { text: z.string().trim().min(1).max(200), ...LOOK },
    run: async ({ text, ...look }, call) => await findText(text, await Sight.of(look, call), call),
  }),
];
