// SKELETON (a11y). The desktop's widgets, over AT-SPI.
import type { Sockets } from "../layout.ts";
import type { Programs } from "../programs.ts";
import type { Area } from "../x/screen.ts";
import type { Windows } from "../x/windows.ts";
import { BusDaemon } from "./daemon.ts";

/** A widget that is on screen and not hidden behind another window. */
export interface ShownWidget {
  ref: string;
  role: string;
  name: string;
  /** What it shows, if that is more than its name. Never a password. */
  text?: string;
  area: Area;
  isClickable: boolean;
}

export class Accessibility {
  constructor(
    private readonly programs: Programs,
    private readonly sockets: Sockets,
    private readonly windows: Windows,
    private readonly daemon: BusDaemon = new BusDaemon(programs, sockets),
  ) {}

  /** Called once, before any application starts. It must not hold up the desktop's start. */
  start(): void {
    void this.daemon.start();
  }

  /** In reading order. `blind` are the visible windows that tell nothing of their content, such as an xterm. */
  shown(_within: Area, _signal: AbortSignal): Promise<{ widgets: ShownWidget[]; blind: Area[] }> {
    return Promise.resolve({ widgets: [], blind: [_within] });
  }

  /** The widget with the keyboard's focus, if one is known. It is quick, and never throws. */
  focused(): Promise<Pick<ShownWidget, "ref" | "role" | "name"> | undefined> {
    return Promise.resolve(undefined);
  }
}
