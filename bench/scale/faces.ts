// The terminal, through a pseudo-terminal, and `serve`, through a desktop's chat socket.
import type { ToDesktop, ToRuntime } from "../../src/base/chat_protocol.ts";
import { JsonChannel } from "../../src/base/json_channel.ts";
import { WARRANT } from "../measure.ts";
import { GOAL, type Runs } from "./inputs.ts";
import { Running, type Step, stepTimes } from "./running.ts";
import type { World } from "./world.ts";

// deno-lint-ignore no-control-regex
const FRAME_END = /\x1b\[\?2026l/;

interface Typed {
  row: string;
  line: string;
  /** What the screen shows once it is done. */
  wanted: RegExp;
}

export function faceTimes(world: World, runs: Runs): Promise<Record<string, number>> {
  return stepTimes(async (step) => {
    const goal = { row: "a goal of one call", line: GOAL, wanted: /Type to steer[^]*Type a goal/ };
    await session(world, step, "session", [], goal);
    await session(world, step, "session", [], { row: "the list of /resume", line: "/resume", wanted: /what windows/ });
    await session(world, step, "session --resume, many goals", ["--resume", runs.chain], goal);
    await serve(world, step, runs);
  });
}

async function session(
  world: World,
  step: Step,
  name: string,
  flags: string[],
  { row, line, wanted }: Typed,
): Promise<void> {
  const command = ["stty cols 120 rows 40; exec", WARRANT, ...world.runFlags, ...flags].join(" ");
  await using screen = new Running(world.spawn(["-qec", command, "/dev/null"], "script"));
  await step(`${name}: to its first frame`, () => screen.says(FRAME_END));
  world.expect({});
  await screen.type(line);
  await screen.says(FRAME_END);
  await step(`${name}: ${row}`, () => screen.type("\r").then(() => screen.says(wanted)));
}

async function serve(world: World, step: Step, { chain }: Runs): Promise<void> {
  const path = `${world.folder}/chat.sock`;
  using listener = Deno.listen({ transport: "unix", path });
  await using _runtime = new Running(world.spawn(["serve", ...world.runFlags, "--chat-sock", path]));
  let hear: (message: ToDesktop) => void;
  const next = (type: ToDesktop["t"]): Promise<void> =>
    new Promise((resolve, reject) =>
      hear = (message): void => {
        if (message.t === type) resolve();
        if (message.t === "failed") reject(new Error(message.text));
      }
    );
  const channel = await step("serve: to its hello", async () => {
    const channel = new JsonChannel(await listener.accept(), Infinity);
    const greeted = next("hello");
    void channel.receive((message) => hear(message as ToDesktop));
    return await greeted.then(() => channel);
  });
  const ask = (row: string, message: ToRuntime, answer: ToDesktop["t"]): Promise<unknown> =>
    step(`serve: ${row}`, () => Promise.all([next(answer), channel.send(message)]));
  await channel.send({ t: "welcome", protocol: 1 });
  world.expect({});
  await ask("a goal of one call", { t: "say", chat: "1", text: GOAL }, "done");
  await ask("the list of conversations", { t: "sessions" }, "sessions");
  await ask("a transcript of many goals", { t: "transcript", session: Number(chain) }, "transcript");
}
