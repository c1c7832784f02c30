// Runs the user's `claude` for the engine. The engine supplies words and images, and never an argument or a raw line,
// because the program's input can also carry orders to read files and start servers.
import * as z from "zod/mini";
import { Content } from "../agent/events.ts";
import type { Compartment } from "../base/compartment.ts";
import { EXIT, failure, reasonOf } from "../base/failure.ts";
import { variables } from "../base/home.ts";
import type { RequestTable } from "../base/monitored_worker.ts";
import { oneLine } from "../base/text.ts";
import { endGroup, startTied } from "../guard/executor.ts";

const Turn = z.object({ system: z.string(), content: Content });
const CALL = {
  type: "object",
  properties: { name: { type: "string" }, arguments: { type: "object" } },
  required: ["name"],
};
const REPLY = {
  type: "object",
  properties: { text: { type: "string" }, calls: { type: "array", items: CALL } },
  required: ["calls"],
};

const ONLY_A_MODEL = [
  ...[
    "-p",
    "--input-format",
    "stream-json",
    "--output-format",
    "stream-json",
    "--verbose",
    "--include-partial-messages",
  ],
  ...["--tools", "", "--strict-mcp-config", "--setting-sources=", "--permission-mode", "dontAsk"],
  ...["--disable-slash-commands", "--no-session-persistence", "--json-schema", JSON.stringify(REPLY)],
];
/** What it needs to find its own login and the network. An API key would be billed in place of the user's plan. */
const PASSED_ON = [
  ...["PATH", "HOME", "USER", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN"],
  ...["ANTHROPIC_BASE_URL", "HTTPS_PROXY", "NO_PROXY"],
];
const SETTINGS = {
  DISABLE_AUTO_COMPACT: "1",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  CLAUDE_CODE_MAX_RETRIES: "4",
  ENABLE_TOOL_SEARCH: "false",
};

interface Process {
  child: Deno.ChildProcess;
  tie: Disposable;
  output: ReadableStreamDefaultReader<Uint8Array>;
  complaint: Promise<string>;
}

export function claudeProgram(compartment: Compartment, model: string): { requests: RequestTable } & Disposable {
  const argv = [...compartment.program("claude"), ...ONLY_A_MODEL, `--model=${model}`];
  const env = { ...variables(PASSED_ON), ...SETTINGS };
  // Outside any project, so that it finds no settings and no instructions.
  const cwd = Deno.makeTempDirSync({ prefix: "warrant-claude-" });
  const processes = new Map<unknown, Process>();
  let lastId = 0;

  function begin(payload: unknown): number {
    const { system, content } = Turn.parse(payload);
    const prompt = `${cwd}/${++lastId}.txt`;
    Deno.writeTextFileSync(prompt, system, { mode: 0o600 });
    const shell = compartment.program("/bin/sh");
    let started: ReturnType<typeof startTied>;
    try {
      started = startTied(shell, {
        argv: [...argv, "--system-prompt-file", prompt],
        env,
        cwd,
        stdin: "piped",
        stdout: "piped",
        stderr: "piped",
      });
    } catch (error) {
      throw failure("claude.missing", { reason: reasonOf(error) }, EXIT.noProvider);
    }
    const { child, tie } = started;
    const blocks = content.map((block) =>
      block.type === "text"
        ? block
        : { type: "image", source: { type: "base64", media_type: block.mimeType, data: block.data } }
    );
    // Without `client_composed`, an @path in the text would read that file.
    const line = {
      type: "user",
      message: { role: "user", content: blocks },
      parent_tool_use_id: null,
      client_composed: true,
    };
    new Blob([JSON.stringify(line), "\n"]).stream().pipeTo(child.stdin).catch(() => {});
    processes.set(lastId, { child, tie, output: child.stdout.getReader(), complaint: startOf(child.stderr) });
    return lastId;
  }

  async function read(id: unknown): Promise<Uint8Array> {
    const { child, output, complaint } = processes.get(id)!;
    const { value } = await output.read();
    if (value) return value;
    throw failure("claude.failed", { reason: oneLine(await complaint, 400) || (await child.status).code });
  }

  function end(id: unknown): void {
    const process = processes.get(id);
    processes.delete(id);
    if (process) endGroup(process.child);
    process?.tie[Symbol.dispose]();
  }

  return {
    requests: { "claude.start": begin, "claude.read": read, "claude.end": end },
    [Symbol.dispose](): void {
      [...processes.keys()].forEach(end);
      Deno.removeSync(cwd, { recursive: true });
    },
  };
}

/** The rest is read and dropped, so that the program never waits on it. */
async function startOf(stream: ReadableStream<Uint8Array>): Promise<string> {
  const decoder = new TextDecoder();
  let text = "";
  for await (const chunk of stream) if (text.length < 65_536) text += decoder.decode(chunk, { stream: true });
  return text;
}
