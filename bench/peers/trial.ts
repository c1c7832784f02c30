// One run of one contender against the mocks.
import { dirname } from "node:path";
import { median, output } from "../measure.ts";
import { CONTENDERS } from "./contenders.ts";
import { MARKER, serveMcp } from "./mock_desktop.ts";
import { FINAL, startModel } from "./mock_model.ts";

const MOCK_DESKTOP = `${import.meta.dirname}/mock_desktop.ts`;

export interface Trial {
  firstRequestMs: number;
  turnMs: number;
  wallMs: number;
  peakMiB: number;
  requests: string[];
}

/** The high-water memory of all processes in the namespace that came after this one, the mock desktop aside. */
function peakMiB(): number {
  const peaks = [...Deno.readDirSync("/proc")].filter(({ name }) => Number(name) > Deno.pid).map(({ name }) => {
    try {
      if (/^[^\0]*deno\0.*mock_desktop/.test(Deno.readTextFileSync(`/proc/${name}/cmdline`))) return 0;
      return Number(/VmHWM:\s*(\d+)/.exec(Deno.readTextFileSync(`/proc/${name}/status`))?.[1] ?? 0);
    } catch {
      return 0;
    }
  });
  return peaks.reduce((sum, kib) => sum + kib, 0) / 1024;
}

/** Throws if the contender fails, skips a turn, drops a result or does not print the answer. */
export async function trial(
  name: string,
  program: string,
  home: string,
  catalogue: object,
  turns: number,
  goal = "what windows are open?",
): Promise<Trial> {
  let peak = 0;
  await using model = startModel(turns, () => peak = peakMiB());
  Deno.mkdirSync(home, { recursive: true });
  Deno.writeTextFileSync(`${home}/catalogue.json`, JSON.stringify(catalogue));
  const socket = `${home}/${crypto.randomUUID().slice(0, 8)}.sock`;
  using listener = Deno.listen({ transport: "unix", path: socket });
  (async (): Promise<void> => {
    for await (const { readable, writable } of listener) serveMcp(readable, writable, catalogue).catch(() => {});
  })();

  const stdio = [Deno.execPath(), "run", "-R", "--no-config", MOCK_DESKTOP, `${home}/catalogue.json`];
  const { args, env, files = {} } = CONTENDERS[name]!.launch({ goal, url: model.url, socket, stdio });
  for (const [path, text] of Object.entries(files)) {
    Deno.mkdirSync(dirname(`${home}/${path}`), { recursive: true });
    Deno.writeTextFileSync(`${home}/${path}`, text);
  }
  const started = performance.now();
  const printed = await output([program, ...args], home, env);
  const wallMs = performance.now() - started;

  const { exchanges } = model;
  const hasResults = exchanges.every(({ body }, turn) => body.split(`${MARKER} 15`).length > turn);
  if (exchanges.length !== turns + 1 || !hasResults || !printed.includes(FINAL)) {
    throw new Error(`${name} did not do the work`);
  }
  return {
    firstRequestMs: exchanges[0]!.arrived - started,
    turnMs: median(exchanges.slice(1).map(({ arrived }, turn) => arrived - exchanges[turn]!.answered)),
    wallMs,
    peakMiB: peak,
    requests: exchanges.map(({ body }) => body),
  };
}
