// `warrant` with no arguments: the monitor of the terminal's face. It alone takes the terminal and gives it back.
import * as z from "zod/mini";
import type { Compartment } from "../base/compartment.ts";
import type { News } from "../base/dialogue.ts";
import { t } from "../base/language.ts";
import { print } from "../base/output.ts";
import { ScreenOutput } from "../base/screen_output.ts";
import { onStopSignal } from "../base/waiting.ts";
import type { Size, TerminalJob } from "../faces/terminal/job.ts";
import { COMMANDS } from "./commands.ts";
import { openDialogue } from "./dialogue/open.ts";
import { catchUncaught } from "./enter.ts";
import { type CommandLine, usageError } from "./flags.ts";
import { main as printHelp } from "./help.ts";
import { loadTheme, themeNames } from "./themes.ts";

export async function main(line: CommandLine, compartment: Compartment): Promise<void> {
  line.endsAfter(0);
  if (!Deno.stdin.isTerminal() || !Deno.stdout.isTerminal()) {
    if (Deno.args.includes("session") || COMMANDS.session.flags.some((flag) => line.has(flag))) {
      throw usageError("usage.needsTerminal");
    }
    return printHelp(line);
  }
  // It loads while the dialogue opens.
  const face = compartment.startWorker("terminal", {});
  const screen = new ScreenOutput();
  const told = Promise.withResolvers<void>();
  using _signals = onStopSignal(told.resolve);
  Deno.addSignalListener("SIGQUIT", told.resolve);
  let conversation: number | undefined;
  try {
    await using dialogue = await openDialogue(line, compartment, "person");
    using _errors = catchUncaught((error) => face.end(error));
    using _screen = hold(screen);
    const job: TerminalJob = { screen: screen.shared, size: size(), hasColour: !Deno.noColor };
    const drawn = face.run(job, {
      ...dialogue.requests,
      async news(): Promise<News[]> {
        const batch = await dialogue.requests.news!(undefined) as News[];
        for (const news of batch) if (news.kind === "state") conversation = news.state.conversation;
        return batch;
      },
      resized: resizes(),
      themes: themeNames,
      theme: (name) => loadTheme(z.string().parse(name)),
      suspend: () => suspend(screen),
    });
    await Promise.race([drawn, told.promise]);
  } finally {
    if (conversation) sayHowToResume(conversation);
  }
}

/** Opens the screen until the result is disposed of, or the program ends. */
function hold(screen: ScreenOutput): Disposable {
  addEventListener("unload", () => screen.close());
  screen.open();
  return { [Symbol.dispose]: () => screen.close() };
}

/** A terminal that was never given a size says that it has none. */
function size(): Size {
  try {
    const { columns, rows } = Deno.consoleSize();
    if (columns > 0 && rows > 0) return { columns, rows };
  } catch {
    // It has hung up.
  }
  return { columns: 80, rows: 24 };
}

/** Each call waits for a change since the call before. */
function resizes(): () => Promise<Size> {
  let changed = Promise.withResolvers<void>();
  Deno.addSignalListener("SIGWINCH", () => changed.resolve());
  return async () => {
    await changed.promise;
    changed = Promise.withResolvers();
    return size();
  };
}

/** Stops the whole job, as the terminal would have, and returns when the shell carries it on. */
function suspend(screen: ScreenOutput): Size {
  screen.close();
  try {
    Deno.kill(0, "SIGTSTP");
  } finally {
    screen.open();
  }
  return size();
}

function sayHowToResume(id: number): void {
  try {
    print(t("session.resume", { id }));
  } catch {
    // The terminal has hung up.
  }
}
