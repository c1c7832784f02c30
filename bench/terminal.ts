// The terminal's first frame, and a keystroke's way to the screen, through a real pseudo-terminal.
import { median, report } from "./measure.ts";

// The tests' helpers have no types, and a name that is put together keeps them from the type check.
const [{ sse }, { pause, Scratch }, { ctrl, KEYS, Screen }, { withModel }] = await Promise.all(
  ["fake_anthropic", "scratch", "screen", "with_model"].map((name) => import(`../test/support/${name}.ts`)),
);

interface Screen {
  onOutput(text: string): void;
  press(key: string): Promise<void>;
}

const STARTS = 15;
const KEYSTROKES = 200;
const LINES = 10_000;
const FRAME_END = "\x1b[?2026l";

/** Ten lines of markdown. */
function section(number: number): string {
  return `## Step ${number}\n\nSome **bold** words, \`code\` and 日本語 in step ${number}.\n\n- one\n- two\n` +
    `\`\`\`sh\nls -l /tmp/${number}\n\`\`\`\n\n`;
}

/** When the output from now on first holds `wanted`. */
function arrival(screen: Screen, wanted: string): Promise<number> {
  let seen = "";
  return new Promise((resolve) =>
    screen.onOutput = (text): void => void ((seen += text).includes(wanted) && resolve(performance.now()))
  );
}

async function startTimes(scratch: unknown, args: string[], wanted: string, program?: string): Promise<number[]> {
  const times: number[] = [];
  for (let start = 0; start <= STARTS; start++) {
    const began = performance.now();
    const screen = new Screen(scratch, args, { program });
    times.push(await arrival(screen, wanted) - began);
    await screen[Symbol.asyncDispose]();
  }
  return times.slice(1);
}

async function keyTimes(screen: Screen, key: string, wanted: string): Promise<number[]> {
  const times: number[] = [];
  for (let stroke = 0; stroke < KEYSTROKES; stroke++) {
    const drawn = arrival(screen, wanted);
    const began = performance.now();
    await screen.press(key);
    times.push(await drawn - began);
    if (key === wanted) await screen.press(ctrl("u"));
    await pause(15 + stroke % 17);
  }
  return times;
}

function row(name: string, times: number[]): (string | number)[] {
  const sorted = times.toSorted((a, b) => a - b);
  return [name, median(times), sorted[Math.floor(times.length * 0.95)]!, sorted.at(-1)!];
}

/** Goes on from `LINES` lines, with a few words every 5 ms. */
function endlessAnswer(): Response {
  let timer: ReturnType<typeof setInterval>;
  const body = new ReadableStream({
    start(controller): void {
      const send = (event: string): void => controller.enqueue(new TextEncoder().encode(event));
      const say = (text: string): void =>
        send(sse("content_block_delta", { index: 0, delta: { type: "text_delta", text } }));
      send(
        sse("message_start", {
          message: { role: "assistant", content: [], usage: { input_tokens: 9, output_tokens: 1 } },
        }),
      );
      send(sse("content_block_start", { index: 0, content_block: { type: "text", text: "" } }));
      say(ANSWER);
      let sent = 0;
      timer = setInterval(() => say(section(LINES + (sent >> 2)).slice(sent % 4 * 32, sent++ % 4 * 32 + 32)), 5);
    },
    cancel: () => clearInterval(timer),
  });
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}

const ANSWER = Array.from({ length: LINES / 10 }, (_, number) => section(number)).join("");

await using scratch = new Scratch();
const rows = [
  row("floor: the pty and its shell start", await startTimes(scratch, ["ready"], "ready", "echo")),
  row("first frame, with that floor", await startTimes(scratch, [], FRAME_END)),
];
const { flags } = await withModel(scratch, [], [ANSWER, endlessAnswer]);
const screen = await Screen.open(scratch, flags, { columns: 120, rows: 40 });
rows.push(row("a key, with nothing said", await keyTimes(screen, "§", "§")));
await screen.send("write");
await screen.shows("Run 1 finished", "Type a goal");
rows.push(row(`a key, in ${LINES} lines`, await keyTimes(screen, "§", "§")));
rows.push(row("PgUp, into lines not yet laid out", await keyTimes(screen, KEYS.pageUp, FRAME_END)));
await screen.send("go on");
await screen.shows(new RegExp(`Step ${LINES / 100}\\d\\d`));
rows.push(row(`a key, while ${LINES} more lines stream`, await keyTimes(screen, "§", "§")));
report("The terminal, in milliseconds", [["", "median", "95th", "worst"], ...rows]);
