// A fresh desktop for one task, and the bench's own connection to it.
import { isolated } from "../../scripts/isolate.ts";
import { builtInSocket } from "../../src/base/home.ts";
import { outputOf, textOf } from "../../src/mcp/outcome.ts";
import { Session } from "../../src/mcp/session.ts";
import { output, WARRANT } from "../measure.ts";

/** Far above any real wait. */
export const PATIENCE_MS = 60_000;
const DAY_MS = 86_400_000;

export class Stage implements AsyncDisposable {
  /** Stands in for the user's home. */
  readonly folder: string = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "task" }));
  readonly home = `${this.folder}/.warrant`;
  readonly socket: string = builtInSocket(this.home);
  readonly env: Record<string, string> = { HOME: this.folder, DENO_DIR: `${Deno.env.get("DENO_DIR")}/warrant-tasks` };
  /** What the program that `ask` started has printed, once it has ended. No file holds it. */
  answer?: Promise<string>;
  #desktop?: Deno.ChildProcess;
  #session?: Session;

  /** The desktop has no network and no key, whatever the model has, and it cannot outlive the bench. */
  async start(): Promise<void> {
    Deno.mkdirSync(this.home, { mode: 0o700 });
    const args = ["--pdeathsig", "KILL", ...isolated([WARRANT, "desktop"], this.env)];
    this.#desktop = new Deno.Command("setpriv", { args, cwd: this.folder, stdin: "null", stdout: "piped" }).spawn();
    const { done } = await this.#desktop.stdout.getReader().read();
    if (done) throw new Error("The desktop did not start.");
    this.#session = await Session.open(this.socket, undefined, new AbortController().signal);
  }

  async call(name: string, args: Record<string, unknown> = {}): Promise<string> {
    const { denial, content } = await this.#session!.call({ name }, args);
    if (denial) throw new Error(`${name}: ${textOf(content)}`);
    return textOf(content);
  }

  /** Runs a command that must succeed. */
  async sh(command: string): Promise<void> {
    const result = await this.call("run_command", { command: `set -e; ${command}`, timeout_ms: PATIENCE_MS });
    if (JSON.parse(result).exit_code !== 0) throw new Error(`${command}: ${result}`);
  }

  /** What a command prints, trimmed. Files are read this way too, so that no link leads out of the sandbox. */
  async look(command: string): Promise<string> {
    return JSON.parse(await this.call("run_command", { command, timeout_ms: PATIENCE_MS })).stdout.trim();
  }

  async write(files: Record<string, string>): Promise<void> {
    for (const [path, content] of Object.entries(files)) {
      await this.call("write_file", { path, content, mode: content.startsWith("#!") ? "0755" : "0644" });
    }
  }

  /** Each file below a folder as `path=content`, and each empty folder as `path/`, in order. */
  async tree(folder: string): Promise<string> {
    const each = `-type f -printf '%P=' -exec cat {} \\; -printf '\\n' -o -type d -empty -printf '%P/\\n'`;
    return (await this.look(`find ${folder} ${each} | grep . | sort`)).replaceAll("\n", " ");
  }

  async open(command: string, match: string): Promise<void> {
    await this.call("open_app_and_wait", { command, match, timeout_ms: PATIENCE_MS });
  }

  /** Starts a program whose output only the bench gets, and waits for its window. */
  async ask(command: string, match: string): Promise<void> {
    this.answer = this.#session!.call({ name: "run_command" }, { command: `exec 2>&-; ${command}`, timeout_ms: DAY_MS })
      .then(({ content }) => outputOf(content));
    await this.call("wait_for_window", { match, timeout_ms: PATIENCE_MS });
  }

  async titles(): Promise<string[]> {
    return JSON.parse(await this.call("list_windows")).map(({ title }: { title: string }) => title);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#session?.close();
    await output([WARRANT, "desktop", "stop"], this.folder, this.env);
    await this.#desktop?.status;
    await output(["sh", "-c", 'chmod -R u+rwx "$1"; rm -rf "$1"', "sh", this.folder], "/");
  }
}
