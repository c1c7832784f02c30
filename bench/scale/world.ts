// A user's home and project, with a model and a desktop that answer at once.
import { benchCatalogue } from "../peers/catalogue.ts";
import { serveMcp, WINDOWS } from "../peers/mock_desktop.ts";
import { messages } from "../peers/mock_model.ts";
import { median, WARRANT } from "../measure.ts";
import { childrenCpuMs, peakMb } from "../processes.ts";

const MODEL = "claude-sonnet-5";
const PROVIDERS = ["ANTHROPIC", "OPENAI", "OPENROUTER", "OLLAMA_CLOUD"];
const USUAL = { turns: 1, tools: 121, resultBytes: 0 };

export interface Command {
  args: string[];
  input?: unknown;
  /** What the model and the desktop do meanwhile. */
  load?: Partial<typeof USUAL>;
  /** A verdict, such as the doctor's, and not a failure. */
  mayExitWith?: number;
  /** Not timed. */
  before?(): unknown;
}

export interface Figure {
  ms: number;
  cpuMs: number;
  peakMb: number;
}

export class World implements AsyncDisposable {
  readonly home: string;
  readonly project: string;
  readonly socket: string;
  readonly #model: Deno.HttpServer<Deno.NetAddr>;
  readonly #desktop: Deno.Listener;
  #load = USUAL;
  #requests = 0;

  constructor(readonly folder: string) {
    [this.home, this.project, this.socket] = [`${folder}/.warrant`, `${folder}/project`, `${folder}/desktop.sock`];
    Deno.mkdirSync(this.project, { recursive: true });
    this.#model = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen(): void {} },
      (request) => this.#reply(request),
    );
    this.#desktop = Deno.listen({ transport: "unix", path: this.socket });
    this.#serveDesktop();
  }

  get runFlags(): string[] {
    return ["--provider", "anthropic", "--model", MODEL, "--sock", this.socket, "--max-turns", "2000"];
  }

  /** What the model and the desktop do for the next goal. */
  expect(load: Command["load"]): void {
    [this.#load, this.#requests] = [{ ...USUAL, ...load }, 0];
  }

  spawn(args: string[], program = WARRANT): Deno.ChildProcess {
    const url = `http://127.0.0.1:${this.#model.addr.port}`;
    const env = {
      ...{ HOME: this.folder, PATH: "/usr/bin:/bin", TERM: "xterm", DENO_DIR: `${this.folder}/../code-cache` },
      ...Object.fromEntries(PROVIDERS.map((name) => [`${name}_BASE_URL`, url])),
      ...{ OLLAMA_HOST: url, ANTHROPIC_API_KEY: "made-up", WARRANT_SOCK: this.socket },
    };
    const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
    return new Deno.Command(program, { args, env, clearEnv: true, cwd: this.project, ...pipes }).spawn();
  }

  /** Throws if it fails. */
  async run({ args, input, load, mayExitWith }: Command): Promise<Figure & { stdout: Uint8Array }> {
    this.expect(load);
    const [started, cpuBefore] = [performance.now(), childrenCpuMs()];
    const child = this.spawn(args);
    let peak = 0;
    const watch = setInterval(() => peak = Math.max(peak, peakMb(child.pid)), 10);
    new Blob([JSON.stringify(input) ?? ""]).stream().pipeTo(child.stdin).catch(() => {});
    const { code, stdout, stderr } = await child.output();
    const ms = performance.now() - started;
    clearInterval(watch);
    const skippedTurns = args[0] === "run" && this.#requests <= this.#load.turns;
    if ((code !== 0 && code !== mayExitWith) || skippedTurns) {
      throw new Error(`${args.join(" ")}: ${code} ${new TextDecoder().decode(stderr.subarray(-1000))}`);
    }
    return { ms, cpuMs: childrenCpuMs() - cpuBefore, peakMb: peak, stdout };
  }

  async json(command: Command): Promise<Record<string, string>> {
    return JSON.parse(new TextDecoder().decode((await this.run(command)).stdout));
  }

  /** Of five runs after one that is not counted. A slow command gets fewer, down to that one. */
  async measure(command: Command): Promise<Figure> {
    const figures: Figure[] = [];
    for (const deadline = performance.now() + 1000; figures.length <= 5 && performance.now() < deadline;) {
      await command.before?.();
      figures.push(await this.run(command));
    }
    if (figures.length > 1) figures.shift();
    const all = (name: keyof Figure): number[] => figures.map((figure) => figure[name]);
    // The system counts in hundredths of a second, which a mean refines.
    const cpuMs = all("cpuMs").reduce((a, b) => a + b) / figures.length;
    return { ms: median(all("ms")), cpuMs, peakMb: median(all("peakMb")) };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#desktop.close();
    await this.#model.shutdown();
  }

  /** It counts tokens as a provider would, so a long conversation is folded. */
  async #reply(request: Request): Promise<Response> {
    if (request.method !== "POST") return Response.json({ data: [{ id: MODEL }], models: [] });
    const usage = { input_tokens: (await request.bytes()).length >> 2, output_tokens: 10 };
    const call = this.#requests < this.#load.turns ? { name: "list_windows" } : undefined;
    const headers = { "content-type": "text/event-stream" };
    return new Response(messages(call, this.#requests++, MODEL, usage), { headers });
  }

  async #serveDesktop(): Promise<void> {
    const windows = (): string => `Look ${this.#requests}\n${WINDOWS}`.padEnd(this.#load.resultBytes, `\n${WINDOWS}`);
    for await (const { readable, writable } of this.#desktop) {
      serveMcp(readable, writable, benchCatalogue(this.#load.tools), windows).catch(() => {});
    }
  }
}
