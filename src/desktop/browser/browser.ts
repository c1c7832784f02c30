// SKELETON (browser). The desktop's browser, over DevTools.
import type { Programs } from "../programs.ts";
import type { Windows } from "../x/windows.ts";

export class Browser {
  /** Starts nothing yet. */
  constructor(private readonly programs: Programs, private readonly windows: Windows) {}

  /** Starts it if need be, and shows a window. Also for the person's launcher. */
  open(_url?: string): Promise<void> {
    return Promise.resolve();
  }
}
