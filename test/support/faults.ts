// Ways to make trouble for Warrant, and to look at what it leaves behind.
import assert from "node:assert/strict";
import { isAlive } from "./desktop.ts";
import { FakeAnthropic } from "./fake_anthropic.ts";
import { FakeChat } from "./fake_chat.ts";
import { eventually, Scratch } from "./scratch.ts";
import { Screen } from "./screen.ts";

/** The session and `serve` also ask for the list of models. This one fails, and quotes the key. */
export class QuotingModel extends FakeAnthropic {
  handle(request) {
    return request.method === "GET"
      ? this.error(500, `no list for ${request.headers.get("x-api-key")}`)
      : super.handle(request);
  }
}

function system(program, ...args) {
  const { success, stderr } = new Deno.Command(program, { args }).outputSync();
  assert(success, new TextDecoder().decode(stderr));
}

/** Puts the scratch user's home on a disk of its own, with what it already holds. */
export class SmallDisk {
  constructor(scratch) {
    this.folder = scratch.userHome;
    const script = 'cd "$0" && mount -t tmpfs -o size=8m none "$0" && cp -a . "$0"';
    system("sh", "-c", script, this.folder);
    scratch.use(this);
  }

  fill() {
    assert.throws(
      () => Deno.writeFileSync(`${this.folder}/filler`, new Uint8Array(9 << 20), { append: true }),
      /No space/,
    );
  }

  free() {
    Deno.removeSync(`${this.folder}/filler`);
  }

  [Symbol.dispose]() {
    system("umount", "--lazy", this.folder);
  }
}

export function filesUnder(folder) {
  return [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory, isFile }) =>
    isDirectory ? filesUnder(`${folder}/${name}`) : isFile ? [`${folder}/${name}`] : []
  );
}

/** The names of the files under `folder` that hold `text`. */
export function filesHolding(folder, text) {
  return filesUnder(folder).filter((path) => Deno.readTextFileSync(path).includes(text))
    .map((path) => path.slice(folder.length + 1));
}

/** A process's `cmdline` or `environ`. Empty once it has ended. */
export function procText(pid, part) {
  try {
    return Deno.readTextFileSync(`/proc/${pid}/${part}`).replaceAll("\0", " ");
  } catch {
    return "";
  }
}

/** Each opens a face. `ask` gives what the person is shown once that goal's run has ended, and `shown` all so far. */
export const FACES = {
  run(s, flags) {
    return {
      shown: "",
      async ask(goal) {
        const running = s.spawn(["run", goal, ...flags]);
        this.pid = running.child.pid;
        const { stdout, stderr } = await running.done;
        this.shown += stdout + stderr;
        return stdout + stderr;
      },
    };
  },

  async session(s, flags) {
    const screen = await Screen.open(s, flags, { columns: 240, rows: 200 });
    const ends = () => screen.text.match(/Run \d+ (finished|failed|unproven)|Cannot write/g)?.length ?? 0;
    return {
      pid: screen.pid,
      get shown() {
        return screen.raw;
      },
      async ask(goal) {
        const before = ends();
        await screen.send(goal);
        await screen.until(() => ends() > before || screen.raw.includes("[exit "));
        return screen.text.slice(screen.text.lastIndexOf(goal));
      },
    };
  },

  async serve(s, flags) {
    const chat = await new FakeChat(s).listen();
    const serve = s.use(s.spawn(["serve", "--chat-sock", chat.path, ...flags]));
    await serve.prints("Connected to the chat");
    return {
      pid: serve.child.pid,
      chat,
      get shown() {
        return JSON.stringify(chat.seen) + serve.stdout + serve.stderr;
      },
      async ask(goal) {
        const before = chat.seen.length;
        chat.say("chat", goal);
        await eventually(() => !chat.open.has("chat") || !isAlive(serve.child.pid), () => this.shown);
        return JSON.stringify(chat.seen.slice(before));
      },
    };
  },
};

/** A test of each face, side by side. */
export function inEachFace(check) {
  return Promise.all(
    Object.entries(FACES).map(async ([name, open]) => {
      await using s = new Scratch();
      await check(s, (flags) => open(s, flags)).catch((cause) => Promise.reject(new Error(name, { cause })));
    }),
  );
}

/** The system call by which Deno learns that a program has started. */
export const STARTED = "recvfrom";

/** Kills Warrant as its main thread enters that system call for the nth time, on any file or `only` one. */
export const killedAt = (step, nth, only) => ({
  wrap: [
    ...["strace", "-DD", "-o", "/dev/null", ...only ? ["-P", only] : []],
    ...["-e", `trace=${step}`, "-e", `inject=${step}:signal=KILL:when=${nth}`],
  ],
});

/** The processes that have the scratch folder in their arguments or their environment, as every child of Warrant's has. */
export function processesOf(scratch) {
  return [...Deno.readDirSync("/proc")].map(({ name }) => Number(name))
    .filter((pid) => pid && (procText(pid, "cmdline") + procText(pid, "environ")).includes(`${scratch.dir}/`));
}
