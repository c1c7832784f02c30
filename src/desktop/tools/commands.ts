import * as z from "zod";
import { within } from "../../base/waiting.ts";
import type { Program } from "../programs.ts";
import {
  AS_ROOT,
  type DesktopTool,
  LAUNCHES,
  OFF_SCREEN,
  READS,
  timeout,
  tool,
  ToolError,
  TYPES_COMMANDS,
} from "../tool.ts";
import { matching, type WindowInfo } from "../x/windows.ts";

/** The kernel takes no longer argument. */
const MAX_COMMAND_BYTES = 131_071;
/** Long enough to see a program fail to start. */
const FAILS_WITHIN_MS = 150;
const FIRST_PAINT = { quietMs: 100, timeoutMs: 1500 };
const KEPT_FROM_APP = 2000;

export const command: z.ZodString = z.string().min(1)
  .refine((text) => new TextEncoder().encode(text).length <= MAX_COMMAND_BYTES, "Too long. Write a script and run that")
  .refine((text) => !text.includes("\0"), "A command cannot hold a zero byte");

function appFailure(code: number, { stderr }: Program): ToolError {
  return new ToolError(`It ended with code ${code}. ${stderr}`.trim());
}

export const COMMAND_TOOLS: DesktopTool[] = [
  tool({
    name: "run_command",
    nature: OFF_SCREEN,
    description: "Runs a bash command off screen, and gives its output and exit code. It is killed at the timeout.",
    input: { command, timeout_ms: timeout(15_000), as_root: AS_ROOT },
    async run({ command, timeout_ms }, { desktop, signal, onOutput }): Promise<object> {
      const { stdout, stderr, exited, kill } = desktop.programs.start(command, { signal, onOutput });
      const code = await within(timeout_ms, exited);
      if (code === undefined) kill();
      await within(1000, exited);
      return {
        exit_code: code ?? -1,
        stdout: `${stdout}`,
        stderr: `${stderr}`,
        timed_out: code === undefined,
        as_root: false,
      };
    },
  }),
  tool({
    name: "launch_app",
    nature: LAUNCHES,
    description: "Starts an application, and does not wait for its window.",
    input: { command, as_root: AS_ROOT },
    async run({ command }, { desktop }): Promise<object> {
      const app = desktop.programs.start(command, { keep: KEPT_FROM_APP });
      const code = await within(FAILS_WITHIN_MS, app.exited);
      if (code) throw appFailure(code, app);
      return { launched: command };
    },
  }),
  tool({
    name: "open_app_and_wait",
    nature: LAUNCHES,
    description: "Opens an application, and waits until its window is up and drawn.",
    input: {
      command,
      match: z.string().default("").describe("Part of the window's title or class"),
      timeout_ms: timeout(25_000),
      as_root: AS_ROOT,
    },
    async run({ command, match, timeout_ms }, { desktop: { programs, windows, screen }, signal }): Promise<object> {
      const earlier = new Map((await windows.list()).map(({ id, title }) => [id, title]));
      signal.throwIfAborted();
      const app = programs.start(command, { keep: KEPT_FROM_APP });
      const failed = new AbortController();
      app.exited.then((code) => code && failed.abort(appFailure(code, app)));
      // An application that is already running may show the file in the window that it has.
      const isWanted = (info: WindowInfo): boolean =>
        matching(match)(info) && (match ? earlier.get(info.id) !== info.title : !earlier.has(info.id));
      const window = await windows.waitFor(isWanted, timeout_ms, AbortSignal.any([signal, failed.signal]));
      if (!window) {
        failed.signal.throwIfAborted();
        const error = `It was started, and no new window matched within ${timeout_ms} ms.`;
        throw new ToolError({ error, stderr: `${app.stderr}`, windows: await windows.list() });
      }
      await screen.settles(FIRST_PAINT.quietMs, FIRST_PAINT.timeoutMs, signal);
      return await windows.describe(Number(window.id)) ?? window;
    },
  }),
  tool({
    name: "terminal_open",
    nature: LAUNCHES,
    description: "Opens the terminal window, or brings it to the front.",
    run: (_, { desktop, signal }) => desktop.terminal.open(signal),
  }),
  tool({
    name: "terminal_run",
    nature: TYPES_COMMANDS,
    description: "Runs a command in the open terminal, on screen, and gives its output and exit code. The shell lasts.",
    input: { command, timeout_ms: timeout(120_000) },
    run: ({ command, timeout_ms }, { desktop, signal, onOutput }) =>
      desktop.terminal.run(command.replaceAll("\r\n", "\n"), timeout_ms, signal, onOutput),
  }),
  tool({
    name: "terminal_read",
    nature: READS,
    description: "Reads the last lines shown in the terminal.",
    input: { lines: z.int().min(1).max(10_000).default(40) },
    run: ({ lines }, { desktop }) => desktop.terminal.read(lines),
  }),
];
