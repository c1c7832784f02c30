// A capture, with the words that say how it maps to the screen.
import { describeCapture } from "../../base/capture.ts";
import { reasonOf } from "../../base/failure.ts";
import { oneLine } from "../../base/text.ts";
import type { ShownWidget } from "../accessibility/accessibility.ts";
import { centreOf, overlap } from "../accessibility/areas.ts";
import { programFor } from "../needs.ts";
import { type Call, Picture } from "../tool.ts";
import { encodePng } from "../x/png.ts";
import type { Area } from "../x/screen.ts";
import { describeArea, onScreen } from "./areas.ts";
import { drawMarks } from "./marks.ts";
import { enlarged, zoomScale } from "./zoom.ts";

const MAX_MARKS = 150;
const MAX_NAME = 40;

export async function pictureOf(
  region: Area,
  { marks, zoom }: { marks?: boolean; zoom?: boolean },
  call: Call,
): Promise<Picture> {
  const { area, clipped } = onScreen(region);
  const scale = zoom ? zoomScale(area) : 1;
  const { targets = [], legend = [] } = marks ? await targetsIn(area, call) : {};
  const taken = await call.desktop.screen.raster(area);
  const raster = zoom ? enlarged(taken, area, scale) : taken;
  drawMarks(
    raster,
    targets.map(({ area: { x, y, width, height } }) => ({
      x: Math.round((x - area.x) * scale),
      y: Math.round((y - area.y) * scale),
      width: Math.round(width * scale),
      height: Math.round(height * scale),
    })),
  );
  const caption = [
    describeCapture({ ...area, width: raster.width, height: raster.height, scale }),
    zoom && "The rulers below and to the right give screen coordinates directly.",
    clipped,
    ...legend,
  ];
  return new Picture(encodePng(raster), caption.filter(Boolean).join("\n"));
}

/** A picture without marks is still of use, so a failure is told in the legend. */
async function targetsIn(
  area: Area,
  { desktop, signal }: Call,
): Promise<{ targets?: ShownWidget[]; legend: string[] }> {
  if (!programFor("accessibility")) return { legend: ["No marks: they need at-spi2-core, which this machine lacks."] };
  try {
    const { widgets, blind } = await desktop.accessibility.shown(area, signal);
    const all = widgets.flatMap((widget) => {
      const part = widget.isClickable && overlap(widget.area, area);
      return part ? [{ ...widget, area: part }] : [];
    });
    const targets = all.slice(0, MAX_MARKS);
    const legend = [
      targets.length > 0 ? "Marks, with the screen point to click:" : "No marks: no widget here can be clicked.",
      ...targets.map(legendLine),
    ];
    if (all.length > MAX_MARKS) legend.push(`Only the first ${MAX_MARKS} entries of ${all.length}. Zoom for the rest.`);
    if (blind.length > 0) legend.push(`No widgets are known in ${blind.slice(0, 5).map(describeArea).join(", ")}.`);
    return { targets, legend };
  } catch (error) {
    signal.throwIfAborted();
    return { legend: [`No marks: ${reasonOf(error)}`] };
  }
}

function legendLine({ role, name, text, ref, area }: ShownWidget, index: number): string {
  const { x, y } = centreOf(area);
  const label = oneLine(name || text || "", MAX_NAME);
  return `${index + 1} ${role}${label && ` ${JSON.stringify(label)}`} ref=${ref} (${x}, ${y})`;
}
