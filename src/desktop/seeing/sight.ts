// One look at a region's text: what applications say of themselves, then OCR for the rest.
import { reasonOf } from "../../base/failure.ts";
import type { ShownWidget } from "../accessibility/accessibility.ts";
import { centreOf, holds, overlap } from "../accessibility/areas.ts";
import type { Desktop } from "../desktop.ts";
import { programFor } from "../needs.ts";
import { type Call, ToolError } from "../tool.ts";
import type { Area } from "../x/screen.ts";
import { around, describeArea, inRows, onScreen } from "./areas.ts";
import { Ocr, type ReadLine } from "./ocr.ts";

export interface Look extends Partial<Area> {
  source?: "auto" | "accessibility" | "ocr";
  lang?: string;
}

const PACKAGES = { accessibility: "at-spi2-core", ocr: "tesseract-ocr" };
const readers = new WeakMap<Desktop, Ocr>();

export class Sight {
  readonly area: Area;
  /** What the model should know of this look's limits. */
  readonly notes = new Set<string>();
  widgets: ShownWidget[] = [];
  /** The parts that only OCR can read. */
  blind: Area[];

  private constructor(private readonly look: Look, private readonly call: Call) {
    const { area, clipped } = onScreen(look);
    this.area = area;
    this.blind = [area];
    if (clipped) this.notes.add(clipped);
  }

  static async of(look: Look, call: Call): Promise<Sight> {
    const { source = "auto" } = look;
    if (source !== "auto" && !programFor(source)) {
      throw new ToolError(`That source needs ${PACKAGES[source]}, which this machine lacks. Leave source out.`);
    }
    const sight = new Sight(look, call);
    if (sight.uses("accessibility")) await sight.#askApplications();
    return sight;
  }

  uses(source: keyof typeof PACKAGES): boolean {
    return ["auto", source].includes(this.look.source ?? "auto") && programFor(source) !== undefined;
  }

  clip(area: Area): Area | undefined {
    return overlap(area, this.area);
  }

  /** The rows of lines that OCR reads in `parts`. */
  async read(parts: Area[]): Promise<ReadLine[][]> {
    const areas = parts.flatMap((part) => this.clip(part) ?? []);
    if (areas.length === 0) return [];
    if (!this.uses("ocr")) {
      const why = programFor("ocr") ? "only OCR can read it" : `OCR needs ${PACKAGES.ocr}, which this machine lacks`;
      this.notes.add(`Not read, since ${why}: ${areas.slice(0, 5).map(describeArea).join(", ")}.`);
      return [];
    }
    const { desktop, signal } = this.call;
    const ocr = readers.getOrInsertComputed(desktop, () => new Ocr(desktop.programs, programFor("ocr")!));
    const whole = areas.reduce(around);
    const isWanted = (line: Area): boolean => areas.some((area) => holds(area, centreOf(line)));
    const raster = await desktop.screen.raster(whole);
    const { lines, isCut } = await ocr.read(raster, whole, isWanted, this.look.lang ?? "eng", signal);
    if (isCut) this.notes.add("[Too many lines for OCR, so it is truncated] Give a smaller region.");
    return inRows(lines);
  }

  async #askApplications(): Promise<void> {
    const { desktop, signal } = this.call;
    try {
      const { widgets, blind } = await desktop.accessibility.shown(this.area, signal);
      this.widgets = widgets;
      this.blind = blind;
    } catch (error) {
      if (signal.aborted || !this.uses("ocr")) throw error;
      this.notes.add(`Accessibility failed: ${reasonOf(error)}`);
    }
  }
}

/** What a widget says, without repeating itself. */
export function wordsOf({ name, text = "" }: ShownWidget): string {
  return (text.includes(name) ? text : text ? `${name}: ${text}` : name).replaceAll("\ufffc", "").trim();
}
