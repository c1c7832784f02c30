// How a picture of the screen says where it is from. The desktop writes it, and the agent rewrites it when it shrinks one.

export interface Capture {
  /** The picture's size. */
  width: number;
  height: number;
  /** The point of the screen at its top left corner. */
  x: number;
  y: number;
  /** Its pixels for each of the screen's. */
  scale: number;
}

const STATED = /^Image (\d+)x(\d+), origin \((\d+), (\d+)\), scale ([\d.]+)\. .*$/gm;

export function describeCapture({ width, height, x, y, scale }: Capture): string {
  const factor = Number(scale.toFixed(4));
  const back = (origin: number, axis: string): string =>
    `${origin ? `${origin} + ` : ""}${axis}${factor === 1 ? "" : ` / ${factor}`}`;
  const advice = x === 0 && y === 0 && factor === 1
    ? "Its pixels are screen coordinates."
    : `Tools take screen coordinates: its pixel (px, py) is (${back(x, "px")}, ${back(y, "py")}) on the screen.`;
  return `Image ${width}x${height}, origin (${x}, ${y}), scale ${factor}. ${advice}`;
}

type Size = Pick<Capture, "width" | "height">;

/** Corrects the first statement in `text` about a picture of size `from`, which is now of size `to`. */
export function restateCapture(text: string, from: Size, to: Size): string | undefined {
  for (const { 0: line, 1: width, 2: height, 3: x, 4: y, 5: scale, index } of text.matchAll(STATED)) {
    if (Number(width) !== from.width || Number(height) !== from.height) continue;
    const shrunk = { ...to, x: Number(x), y: Number(y), scale: Number(scale) * to.width / from.width };
    return text.slice(0, index) + describeCapture(shrunk) + text.slice(index + line.length);
  }
}
