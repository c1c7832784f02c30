// The terminal that people can watch: xterm shows a tmux pane, and commands are pasted into its shell.
import { INSIDE } from "./layout.ts";
import type { Programs } from "./programs.ts";
import { ShellWatch } from "./shell_watch.ts";
import { ToolError } from "./tool.ts";
import { Arranging } from "./x/arranging.ts";
import type { WindowInfo, Windows } from "./x/windows.ts";

const OPEN_MS = 15_000;
/** How long a shell that is about to prompt gets before it counts as busy. */
const PROMPT_MS = 500;

/** In each script `$1` is the terminal's nonce. */
const TMUX = `tmux -u -S "$XDG_RUNTIME_DIR/tmux-$1"`;
/** Prints all that the pane prints, until its shell ends. Closing the window, named `$2`, ends the shell. */
const OPEN = `pipe="$XDG_RUNTIME_DIR/pane-$1"; mkfifo "$pipe" || exit
  ${TMUX} -f ${INSIDE.assets}/tmux new-session -d -x 120 -y 36 -e "WARRANT_MARK=$1" \
    "exec bash --rcfile ${INSIDE.assets}/bashrc" \\; pipe-pane -O "cat > $pipe" || exit
  (xterm -name "$2" -T Terminal -geometry 120x36 \
    -e ${TMUX} attach; ${TMUX} kill-server) >/dev/null 2>&1 &
  cat "$pipe"; rm "$pipe"`;
/** Clears anything half typed, then pastes, so that no character of the command acts as a key. */
const ENTER = `exec ${TMUX} load-buffer - \\; send-keys C-e C-u \\; paste-buffer -d -p -r \\; send-keys Enter`;
const INTERRUPT = `exec ${TMUX} send-keys C-c`;
const CAPTURE = `exec ${TMUX} capture-pane -p -J -S "-$2"`;

interface Session {
  nonce: string;
  shell: ShellWatch;
  window: Promise<WindowInfo>;
  isTyping: boolean;
  last?: { command: string; prompt: number };
}

export class Terminal {
  #session?: Session;
  #opened = 0;

  constructor(private readonly programs: Programs, private readonly windows: Windows) {}

  /** Safe to repeat: an open terminal is brought to the front. */
  async open(signal: AbortSignal): Promise<WindowInfo> {
    if (!this.#session || this.#session.shell.state === "closed") this.#session = this.#start();
    const { id } = await this.#session.window;
    return await (await Arranging.of(this.windows, id, signal)).activate();
  }

  async run(
    command: string,
    timeoutMs: number,
    signal: AbortSignal,
    onOutput: (text: string) => void,
  ): Promise<object> {
    if (/[^\P{Cc}\t\n]/u.test(command)) {
      throw new ToolError("The command holds a control character. Use key_combo for keys.");
    }
    const session = await this.#current();
    const { shell, nonce } = session;
    const isFree = (): boolean => shell.state === "ready" && !session.isTyping;
    if (!await shell.changed.until(isFree, PROMPT_MS, signal) || !isFree()) {
      throw new ToolError(
        "The terminal is busy. Look with terminal_read, answer with type_text, or end it with ctrl+c or ctrl+d.",
      );
    }
    const prompt = shell.prompts + 1;
    session.isTyping = true;
    session.last = { command, prompt };
    shell.onOutput = onOutput;
    try {
      await this.programs.output(ENTER, { args: [nonce], input: command, signal });
      const hasEnded = (): boolean => shell.prompts >= prompt || shell.state === "more" || shell.state === "closed";
      await shell.changed.until(hasEnded, timeoutMs, signal);
      return await this.#report(session, command, prompt);
    } finally {
      session.isTyping = false;
      shell.onOutput = undefined;
    }
  }

  async read(lines: number): Promise<object> {
    const session = await this.#current();
    const { shell, last } = session;
    const isLatest = last?.prompt === shell.prompts && shell.state === "ready";
    return {
      text: await this.#capture(session, lines),
      busy: shell.state !== "ready",
      ...isLatest &&
        { last_command: last.command, last_exit_code: shell.exitCode, last_succeeded: shell.exitCode === 0 },
    };
  }

  async #report(session: Session, command: string, prompt: number): Promise<object> {
    const { shell, nonce } = session;
    const { output, exitCode } = shell;
    if (shell.prompts >= prompt) {
      return { command, output, finished: true, exit_code: exitCode, succeeded: exitCode === 0 };
    }
    if (shell.state === "closed") return { command, output, finished: true, terminal_closed: true };
    if (shell.state === "more") {
      await this.programs.output(INTERRUPT, { args: [nonce] });
      throw new ToolError("The command's last part is unfinished, as with an unclosed quote. That part did not run.");
    }
    const note =
      "Still running. This is the screen. Look again with terminal_read, answer with type_text, or press ctrl+c.";
    return { command, output: await this.#capture(session, 40), finished: false, note };
  }

  async #capture({ nonce }: Session, lines: number): Promise<string> {
    const text = await this.programs.output(CAPTURE, { args: [nonce, String(lines)] });
    return text.trimEnd().split("\n").slice(-lines).map((line) => line.trimEnd()).join("\n");
  }

  async #current(): Promise<Session> {
    const session = this.#session;
    if (!session || session.shell.state === "closed") {
      throw new ToolError("No terminal is open. Call terminal_open first.");
    }
    await session.window;
    return session;
  }

  #start(): Session {
    const nonce = crypto.getRandomValues(new Uint8Array(8)).toHex();
    const shell = new ShellWatch(nonce);
    const ended = new AbortController();
    const name = `terminal-${++this.#opened}`;
    const program = this.programs.start(OPEN, {
      args: [nonce, name],
      keep: 1000,
      onOutput: (text) => shell.push(text),
    });
    program.exited.then(() => {
      shell.close();
      ended.abort();
    });
    const window = this.windows.waitFor((info) => info.class === `${name}.XTerm`, OPEN_MS, ended.signal).then(
      async (info) => {
        if (info && await shell.changed.until(() => shell.prompts > 0, OPEN_MS, ended.signal)) return info;
        program.kill();
        throw new ToolError(`The terminal did not open. ${program.stderr}`.trim());
      },
    );
    return { nonce, shell, window, isTyping: false };
  }
}
