// `warrant` in a real pseudo-terminal, made by `script`, whose output goes to a real terminal emulator.
import xterm from "@xterm/headless";
import { eventually, WARRANT } from "./scratch.ts";

export const KEYS = {
  enter: "\r",
  escape: "\x1b",
  tab: "\t",
  shiftTab: "\x1b[Z",
  up: "\x1b[A",
  down: "\x1b[B",
  shiftUp: "\x1b[1;2A",
  pageUp: "\x1b[5~",
  pageDown: "\x1b[6~",
  home: "\x1b[H",
  end: "\x1b[F",
};
export const ctrl = (letter) => String.fromCharCode(letter.charCodeAt(0) - 96);
export const paste = (text) => `\x1b[200~${text}\x1b[201~`;

/** A shell with job control, which notes the terminal's settings before and after, and carries on a stopped job at Enter. */
const SHELL = `set -m; files=$1; stty cols $2 rows $3; shift 3; tty > "$files.tty"; before=$(stty -g)
report() { [ "$(stty -g)" = "$before" ] && echo "[$1, settings restored]" || echo "[$1, settings changed]"; }
echo "the shell's screen"
sh -c 'echo $$ > "$0.pid"; exec "$@"' "$files" "$@"; code=$?
while [ $code = 148 ]; do report stopped; read -r _; fg > /dev/null; code=$?; done
report "exit $code"`;

const quoted = (word) => `'${String(word).replaceAll("'", `'\\''`)}'`;

export class Screen {
  /** Every byte that was written. */
  raw = "";
  /** Called with each piece of output, as it comes. */
  onOutput = () => {};

  constructor(scratch, args = [], { columns = 100, rows = 30, env = {}, program = WARRANT } = {}) {
    this.files = `${scratch.dir}/screen-${crypto.randomUUID()}`;
    this.terminal = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
    const command = ["exec dash -c", ...[SHELL, "sh", this.files, columns, rows, program, ...args].map(quoted)].join(
      " ",
    );
    this.child = new Deno.Command("script", {
      args: ["-qec", command, "/dev/null"],
      cwd: scratch.dir,
      clearEnv: true,
      env: { ...scratch.env, TERM: "xterm-256color", ...env },
      stdin: "piped",
      stdout: "piped",
    }).spawn();
    this.keyboard = this.child.stdin.getWriter();
    this.ended = this.#show();
    scratch.use(this);
  }

  static async open(scratch, args, options) {
    const screen = new Screen(scratch, args, options);
    await screen.shows(/Warrant \d|›/);
    return screen;
  }

  async #show() {
    for await (const text of this.child.stdout.pipeThrough(new TextDecoderStream())) {
      this.onOutput(text);
      this.raw += text;
      this.terminal.write(text);
    }
    await new Promise((resolve) => this.terminal.write("", resolve));
    await this.child.status;
  }

  get pid() {
    return Number(Deno.readTextFileSync(`${this.files}.pid`));
  }

  get rows() {
    const { active } = this.terminal.buffer;
    return Array.from(
      { length: this.terminal.rows },
      (_, row) => active.getLine(active.baseY + row).translateToString(true).trimEnd(),
    );
  }

  get text() {
    return this.rows.join("\n");
  }

  press(...keys) {
    return this.keyboard.write(new TextEncoder().encode(keys.join("")));
  }

  send(text) {
    return this.press(text, KEYS.enter);
  }

  /** Waits for a whole frame of which `look` holds. */
  until(look, wanted = look) {
    const isWhole = () => !this.terminal.modes.synchronizedOutputMode;
    return eventually(() => isWhole() && look(), () => `${wanted} on:\n${this.text}`);
  }

  #has(wanted) {
    return typeof wanted === "string" ? this.text.includes(wanted) : wanted.test(this.text);
  }

  shows(...wanted) {
    return this.until(() => wanted.every((one) => this.#has(one)), wanted.join(" and "));
  }

  hides(unwanted) {
    return this.until(() => !this.#has(unwanted), `the end of ${unwanted}`);
  }

  async resize(columns, rows) {
    this.terminal.resize(columns, rows);
    const tty = Deno.readTextFileSync(`${this.files}.tty`).trim();
    await new Deno.Command("stty", { args: ["-F", tty, "cols", `${columns}`, "rows", `${rows}`] }).output();
  }

  kill(signal) {
    try {
      Deno.kill(this.pid, signal);
    } catch {
      // It has ended already.
    }
  }

  async [Symbol.asyncDispose]() {
    if (!/\[exit \d+, settings/.test(this.raw)) this.kill("SIGTERM");
    const watchdog = setTimeout(() => this.child.kill("SIGKILL"), 10_000);
    await this.ended;
    clearTimeout(watchdog);
    await this.keyboard.close().catch(() => {});
    this.terminal.dispose();
  }
}
