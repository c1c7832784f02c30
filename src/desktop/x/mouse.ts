import { sleep } from "../../base/waiting.ts";
import { SCREEN } from "../layout.ts";
import { ToolError } from "../tool.ts";
import type { Display } from "./display.ts";
import type { Pacing } from "./pacing.ts";

export type Point = { x: number; y: number };

const WHEEL = { up: 4, down: 5, left: 6, right: 7 };
/** Toolkits tell a drag from a click by the motion between press and release. */
const DRAG = { steps: 10, stepMs: 12 };
const FIRST_BUTTON_MASK = 0x100;
const RELEASE_MS = 1000;

export class Mouse {
  readonly #held = new Set<number>();

  constructor(private readonly display: Display, private readonly pacing: Pacing) {}

  async position(): Promise<Point> {
    const { rootX, rootY } = await this.display.ask<{ rootX: number; rootY: number }>(
      "QueryPointer",
      this.display.root,
    );
    return { x: rootX, y: rootY };
  }

  move(to: Point, signal: AbortSignal): Promise<void> {
    return this.display.inTurn(signal, () => this.#moveTo(to));
  }

  click(at: Point | undefined, button: number, times: number, signal: AbortSignal): Promise<void> {
    return this.display.inTurn(signal, async () => {
      if (at) this.#moveTo(at);
      for (let done = 0; done < times; done++) {
        this.#click(button, 1);
        await this.#released(button);
      }
    });
  }

  hold(button: number, isDown: boolean, signal: AbortSignal): Promise<void> {
    return this.display.inTurn(signal, async () => {
      this.#set(button, isDown);
      if (!isDown) await this.#released(button);
    });
  }

  drag(from: Point, to: Point, button: number, signal: AbortSignal): Promise<void> {
    return this.display.inTurn(signal, async () => {
      checkOnScreen(to);
      this.#moveTo(from);
      this.#set(button, true);
      for (let step = 1; step <= DRAG.steps; step++) {
        await sleep(DRAG.stepMs, signal);
        if (signal.aborted) break;
        const along = (axis: keyof Point): number =>
          Math.round(from[axis] + (to[axis] - from[axis]) * step / DRAG.steps);
        this.#moveTo({ x: along("x"), y: along("y") });
      }
      await sleep(DRAG.stepMs, signal);
      this.#set(button, false);
      await this.#released(button);
    });
  }

  scroll(dx: number, dy: number, signal: AbortSignal): Promise<void> {
    return this.display.inTurn(signal, () => {
      this.#click(dy < 0 ? WHEEL.up : WHEEL.down, Math.abs(dy));
      this.#click(dx < 0 ? WHEEL.left : WHEEL.right, Math.abs(dx));
    });
  }

  /** No button stays down after a cancel, or once the agent no longer has the controls. */
  releaseAll(): Promise<void> {
    return this.display.inTurn(undefined, () => this.#held.forEach((button) => this.#set(button, false)));
  }

  /** The window manager holds a click back to focus its window. A move made meanwhile would take the click along. */
  async #released(button: number): Promise<void> {
    const { keyMask } = await this.display.ask<{ keyMask: number }>("QueryPointer", this.display.root);
    if (keyMask & FIRST_BUTTON_MASK << (button - 1)) await this.pacing.manager(RELEASE_MS);
  }

  #moveTo(point: Point): void {
    checkOnScreen(point);
    this.display.fake("motion", 0, point.x, point.y);
  }

  #click(button: number, times: number): void {
    for (let done = 0; done < times; done++) [true, false].forEach((isDown) => this.#set(button, isDown));
  }

  #set(button: number, isDown: boolean): void {
    this.display.fake(isDown ? "buttonDown" : "buttonUp", button);
    if (isDown) this.#held.add(button);
    else this.#held.delete(button);
  }
}

/** The server would move to the nearest edge, and the click would land on something else. */
export function checkOnScreen({ x, y }: Point): void {
  if (x >= 0 && y >= 0 && x < SCREEN.width && y < SCREEN.height) return;
  throw new ToolError(`(${x}, ${y}) is outside the ${SCREEN.width}x${SCREEN.height} screen.`);
}
