import { Bell } from "../../base/waiting.ts";
import type { Display, Extension } from "./display.ts";
import type { Point } from "./mouse.ts";

export type Area = Point & { width: number; height: number };

export interface Raster {
  width: number;
  height: number;
  /** Row by row, each as 0xRRGGBB. The top byte means nothing. */
  pixels: Uint32Array;
}

const BACKGROUND = 0x2e3b4e;
const Z_PIXMAP = 2;
const ALL_PLANES = 0xffffffff;
/** One event when anything is drawn, and no more until it is acknowledged. So nobody pays while nobody waits. */
const REPORT_NON_EMPTY = 3;

export class Screen {
  readonly #drawn = new Bell();
  readonly #damageId: unknown;
  #waiters = 0;

  private constructor(private readonly display: Display, private readonly damage: Extension) {
    display.send("ChangeWindowAttributes", display.root, { backgroundPixel: BACKGROUND });
    display.send("ClearArea", display.root, 0, 0, 0, 0, false);
    damage.Create!(this.#damageId = display.send("AllocID"), display.root, REPORT_NON_EMPTY);
    display.onEvent(({ name }) => {
      if (name !== "DamageNotify") return;
      this.#drawn.ring();
      if (this.#waiters > 0) this.#acknowledge();
    });
  }

  static async open(display: Display): Promise<Screen> {
    return new Screen(display, await display.extension("damage"));
  }

  /** `area` must be on the screen. */
  async raster({ x, y, width, height }: Area): Promise<Raster> {
    const request = [Z_PIXMAP, this.display.root, x, y, width, height, ALL_PLANES];
    const { data } = await this.display.ask<{ data: Uint8Array }>("GetImage", ...request);
    const aligned = data.byteOffset % 4 === 0 ? data : new Uint8Array(data);
    return { width, height, pixels: new Uint32Array(aligned.buffer, aligned.byteOffset, width * height) };
  }

  /** Whether nothing was drawn for `quietMs`, before `timeoutMs` was up. */
  async settles(quietMs: number, timeoutMs: number, signal: AbortSignal): Promise<boolean> {
    const deadline = performance.now() + timeoutMs;
    this.#waiters++;
    this.#acknowledge();
    try {
      for (let left; (left = deadline - performance.now()) > 0 && !signal.aborted;) {
        if (!await this.#drawn.next(Math.min(quietMs, left), signal)) return left >= quietMs && !signal.aborted;
      }
      return false;
    } finally {
      this.#waiters--;
    }
  }

  #acknowledge(): void {
    this.damage.Subtract!(this.#damageId, 0, 0);
  }
}
