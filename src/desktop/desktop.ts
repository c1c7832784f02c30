// The running desktop's parts, and how they are brought up.
import type { DesktopSettings } from "../base/desktop_protocol.ts";
import { failure } from "../base/failure.ts";
import { oneLine } from "../base/text.ts";
import { within } from "../base/waiting.ts";
import { Accessibility } from "./accessibility/accessibility.ts";
import { BusDaemon } from "./accessibility/daemon.ts";
import { Browser } from "./browser/browser.ts";
import { startLauncher } from "./launcher.ts";
import { INSIDE, SCREEN, type Sockets } from "./layout.ts";
import type { Programs } from "./programs.ts";
import { Terminal } from "./terminal.ts";
import { Clipboard } from "./x/clipboard.ts";
import { Display } from "./x/display.ts";
import { Keyboard } from "./x/keyboard.ts";
import { Mouse } from "./x/mouse.ts";
import { Pacing } from "./x/pacing.ts";
import { Screen } from "./x/screen.ts";
import { Windows } from "./x/windows.ts";

const START_MS = 30_000;
/** Each prints a line on stdout once it is ready. No clipboard crosses VNC, so a viewer's own stays theirs. */
const X_SERVER = `mkdir -m 700 "$XDG_RUNTIME_DIR"; exec Xvnc :0 -geometry ${SCREEN.width}x${SCREEN.height} -depth 24 \
  -nolisten tcp -noreset -rfbport -1 -rfbunixpath ${INSIDE.vncSocket} -SecurityTypes None -UseBlacklist=0 \
  -AcceptSetDesktopSize=0 -AcceptCutText=0 -SendCutText=0 -AllowOverride=desktop -s 0 -displayfd 1`;
/** Openbox would read the whole table of key sequences, for 30 ms, each time that typing borrows a key. */
const WINDOW_MANAGER = `XCOMPOSEFILE=/dev/null exec openbox --sm-disable \
  --config-file ${INSIDE.assets}/openbox --startup "echo ready"`;

export interface Desktop {
  settings: DesktopSettings;
  programs: Programs;
  screen: Screen;
  windows: Windows;
  mouse: Mouse;
  keyboard: Keyboard;
  clipboard: Clipboard;
  pacing: Pacing;
  terminal: Terminal;
  accessibility: Accessibility;
  browser: Browser;
  /** Rejects when a part that the desktop cannot do without has ended. */
  failed: Promise<never>;
}

export async function openDesktop(programs: Programs, sockets: Sockets, settings: DesktopSettings): Promise<Desktop> {
  const { promise: failed, reject } = Promise.withResolvers<never>();
  const fail = (reason: string): void => reject(failure("desktop.died", { reason }));
  programs.closed.catch(() => {}).then(() => fail("steward"));

  async function startPart(name: string, script: string): Promise<void> {
    const ready = Promise.withResolvers<true>();
    const part = programs.start(script, {
      keep: 2000,
      onOutput: () => /^(\d+|ready)$/m.test(`${part.stdout}`) && ready.resolve(true),
    });
    part.exited.then((code) => fail(`${name} (${code}) ${oneLine(`${part.stderr}`.slice(-300), 300)}`));
    if (!await within(START_MS, Promise.race([ready.promise, failed]))) throw failure("desktop.stuck");
  }

  const bus = new BusDaemon(programs, sockets);
  const busStarted = bus.start();
  await startPart("Xvnc", X_SERVER);
  // A socket still answers under a new name. From here on the sandbox can neither dial it nor put a link in its place.
  Deno.renameSync(sockets.vnc, sockets.screen);
  if (!Deno.lstatSync(sockets.screen).isSocket) throw failure("desktop.died", { reason: "Xvnc" });
  // Connected once, before any program of a client's could put something else at that path.
  const [display] = await Promise.all([Display.open(sockets.x), startPart("openbox", WINDOW_MANAGER), busStarted]);
  const [screen, windows] = await Promise.all([Screen.open(display), Windows.open(display)]);
  const pacing = new Pacing(display);
  const parts = {
    pacing,
    mouse: new Mouse(display, pacing),
    keyboard: new Keyboard(windows, pacing),
    clipboard: new Clipboard(display),
    terminal: new Terminal(programs, windows),
    accessibility: new Accessibility(programs, sockets, windows, bus),
    browser: new Browser(programs, windows),
  };
  const desktop = { settings, programs, screen, windows, ...parts, failed };
  parts.accessibility.start();
  startLauncher(desktop);
  return desktop;
}
