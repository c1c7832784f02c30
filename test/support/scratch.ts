// A scratch home, and Warrant run in it as a black box with an empty environment.
import assert from "node:assert/strict";

// Socket discovery must never find a real desktop, so only tests that look for none run outside the suite's namespaces.
try {
  if (!Deno.mainModule.endsWith("/portable_test.ts")) Deno.statSync("/run/warrant-isolated");
} catch {
  throw new Error("Run tests through `deno task test [FILE]`, which isolates them.");
}

export const WARRANT = Deno.env.get("WARRANT_BIN");
export const PROJECT = Deno.realPathSync(`${import.meta.dirname}/../..`);
/** Far above any real wait. It only ends a broken test. */
const PATIENCE_MS = 60_000;
const CODE_CACHE = `${Deno.env.get("DENO_DIR")}/warrant-tests`;

export class Scratch {
  #cleanUp = new AsyncDisposableStack();
  #files = 0;
  dir = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "w" }));
  userHome = this.folder("user");
  home = `${this.userHome}/.warrant`;
  env = {
    HOME: this.userHome,
    PATH: `${this.folder("bin")}:/usr/local/bin:/usr/bin:/bin:/usr/sbin`,
    DENO_DIR: CODE_CACHE,
  };

  constructor() {
    this.program("docker", "exit 1");
  }

  /** Disposed of with this scratch home. */
  use(resource) {
    return this.#cleanUp.use(resource);
  }

  folder(name) {
    Deno.mkdirSync(`${this.dir}/${name}`, { recursive: true });
    return `${this.dir}/${name}`;
  }

  file(name, content, mode = 0o600) {
    this.folder(name.replace(/\/?[^/]*$/, ""));
    const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
    Deno.writeFileSync(`${this.dir}/${name}`, bytes, { mode });
    return `${this.dir}/${name}`;
  }

  /** A stand-in on Warrant's PATH. */
  program(name, script) {
    // Written by another process: a program that we had open while a thread of ours forked could not be started.
    const args = [
      "-c",
      'printf "#!/bin/sh\\n%s\\n" "$1" > "$2" && chmod +x "$2"',
      "sh",
      script,
      `${this.dir}/bin/${name}`,
    ];
    new Deno.Command("sh", { args }).outputSync();
  }

  config(value) {
    return this.file("user/.warrant/config.json", typeof value === "string" ? value : JSON.stringify(value));
  }

  /** The flags that play `turns`. A turn may be given as just its calls. */
  script(...turns) {
    const whole = turns.map((turn) =>
      Array.isArray(turn) ? { calls: turn } : typeof turn === "string" ? { text: turn } : turn
    );
    return ["--provider", "script", "--model", this.file(`script-${++this.#files}.json`, JSON.stringify(whole))];
  }

  /** `wrap` is an argv that runs the rest. */
  spawn(args, { env = {}, wrap = [], program = WARRANT, cwd = this.dir, patienceMs = PATIENCE_MS } = {}) {
    const [command, ...rest] = [...wrap, program, ...args];
    const options = { args: rest, cwd, clearEnv: true, env: { ...this.env, ...env } };
    return new Running(
      new Deno.Command(command, { ...options, stdin: "piped", stdout: "piped", stderr: "piped" }).spawn(),
      patienceMs,
    );
  }

  warrant(args, options) {
    return this.spawn(args, options).done;
  }

  /** `run --json`, with its events parsed. */
  async run(args, options) {
    const result = await this.warrant(["run", "the goal", "--json", ...args], options);
    const events = result.stdout.split("\n").filter(Boolean).map((line) => JSON.parse(line));
    const results = events.filter(({ kind, by }) => kind === "result" && by === "model");
    return { ...result, events, results, denials: results.map(({ denial }) => denial), ended: events.at(-1) };
  }

  async json(args, options) {
    return JSON.parse((await this.warrant([...args, "--json"], options)).stdout);
  }

  async [Symbol.asyncDispose]() {
    await this.#cleanUp.disposeAsync();
    if (exists(`${this.home}/run/desktop.lock`)) await this.warrant(["desktop", "stop"]);
    await new Deno.Command("sh", { args: ["-c", 'chmod -R u+rwx "$1"; rm -rf "$1"', "sh", this.dir] }).output();
  }
}

class Running {
  stdout = "";
  stderr = "";

  constructor(child, patienceMs) {
    this.child = child;
    this.stdin = child.stdin.getWriter();
    const collect = async (name) => {
      for await (const text of child[name].pipeThrough(new TextDecoderStream())) this[name] += text;
    };
    const watchdog = setTimeout(() => this.kill(), patienceMs);
    this.done = Promise.all([child.status, collect("stdout"), collect("stderr")]).then(async ([{ code }]) => {
      clearTimeout(watchdog);
      await this.stdin.close().catch(() => {});
      // A command that uses a right after giving it up may have done its work, and still fails.
      assert.doesNotMatch(this.stderr, /Requires \w+ access/);
      return { code, stdout: this.stdout, stderr: this.stderr };
    });
  }

  type(line) {
    return this.stdin.write(new TextEncoder().encode(`${line}\n`));
  }

  prints(text) {
    return eventually(
      () => (this.stdout + this.stderr).includes(text),
      () => `"${text}" in: ${this.stdout}${this.stderr}`,
    );
  }

  kill(signal = "SIGKILL") {
    try {
      this.child.kill(signal);
    } catch {
      // It has ended already.
    }
    return this.done;
  }

  async [Symbol.asyncDispose]() {
    await this.kill("SIGTERM");
  }
}

export const call = (name, args = {}) => ({ name, arguments: args });
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function exists(path) {
  try {
    return Boolean(Deno.lstatSync(path));
  } catch {
    return false;
  }
}

/** Polls until `look` gives something truthy. */
export async function eventually(look, describe = () => String(look)) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await pause(10)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`Never saw ${describe()}`);
}

/** Runs Warrant as a user whom file permissions bind. */
export const WITHOUT_PRIVILEGE = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"];
