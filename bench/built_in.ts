// The built-in desktop of a scratch home, through its socket.
import { textOf } from "../src/mcp/outcome.ts";
import { Session } from "../src/mcp/session.ts";
import { output, WARRANT } from "./measure.ts";

export type Arguments = Record<string, unknown>;

export const PROSE = "The quick brown fox jumps over the lazy dog, and 58317 more are waiting by the river bank.";

export class BuiltIn implements AsyncDisposable {
  private constructor(readonly folder: string, readonly session: Session) {}

  static async start(folder: string): Promise<BuiltIn> {
    await output([WARRANT, "desktop", "start"], folder);
    const socket = `${folder}/.warrant/run/mcp.sock`;
    return new BuiltIn(folder, await Session.open(socket, { id: "bench", goal: "" }, new AbortController().signal));
  }

  /** Throws if it fails. */
  readonly call = async (name: string, args: Arguments = {}): Promise<string> => {
    const { denial, content } = await this.session.call({ name }, args);
    if (denial) throw new Error(`${name}: ${textOf(content)}`);
    return textOf(content);
  };

  /** Gives what a command printed. It must succeed. */
  readonly shell = async (command: string): Promise<string> => {
    const { exit_code, stdout, stderr } = JSON.parse(await this.call("run_command", { command, timeout_ms: 60_000 }));
    if (exit_code !== 0) throw new Error(`${command}: ${stderr}`);
    return stdout;
  };

  async [Symbol.asyncDispose](): Promise<void> {
    await output([WARRANT, "desktop", "stop"], this.folder);
  }
}
