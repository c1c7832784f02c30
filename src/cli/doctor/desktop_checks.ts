// Checks of a live desktop that need no controls, and the way in to those that do.
import * as z from "zod/mini";
import { EVENT_METHOD } from "../../base/desktop_protocol.ts";
import { t } from "../../base/language.ts";
import type { Monitor } from "../../base/worker_job.ts";
import { Session } from "../../mcp/session.ts";
import { attempt, type Check, check, expect } from "./check.ts";
import { checkCommands, checkScreen, DRIVING_CHECKS } from "./driving_checks.ts";
import { Probe } from "./probe.ts";

const Subscription = z.object({ method: z.optional(z.string()), unavailable: z.nullish(z.array(z.string())) });
const Log = z.object({ entries: z.nullable(z.array(z.object({ task: z.optional(z.string()) }))) });
const Room = z.object({ controller_id: z.string() });

/** `busyWith` says why the desktop may not be driven now, if it may not. */
export async function checkDesktop(
  { socket, busyWith }: { socket: string; busyWith?: string },
  { stopped }: Monitor,
): Promise<Check[]> {
  const task = `doctor-${crypto.randomUUID()}`;
  const session = await Session.open(socket, { id: task, goal: "warrant doctor" }, stopped);
  const probe = new Probe(session, stopped);
  const { tools } = session;
  const visibilityOf = (wanted: string): string | undefined => tools.find(({ name }) => name === wanted)?.visibility;
  const denialOf = async (name: string, args: Record<string, unknown>): Promise<string | undefined> =>
    (await probe.call(name, args)).denial;
  const subscription = probe.value("subscribe_events", { topics: ["control", "windows"] }, Subscription);
  subscription.catch(() => {}); // Each check that needs it reports the failure.

  const checks = [
    await attempt("catalogue", () => (expect(tools.length > 0, tools), `${tools.length}`)),
    await attempt("gated", () => expect(tools.some((tool) => tool.requiresControl), [])),
    await attempt(
      "visibility",
      () =>
        expect(
          tools.every((tool) => tool.visibility),
          tools.filter((tool) => !tool.visibility).map(({ name }) => name),
        ),
    ),
    // An older desktop runs commands off screen and a newer one on it. Either is right, if it says which.
    await attempt("twins", () => {
      const seen = ["run_command", "terminal_run"].map(visibilityOf);
      expect(["hidden", "visible"].includes(seen[0]!) && (seen[1] === "injects" || session.hidesTools), seen);
    }),
    await attempt(
      "unknownTool",
      async () => probe.expectDenial(await denialOf("no_such_tool_of_the_doctor", {}), "unknown_tool"),
    ),
    await attempt(
      "badArguments",
      async () => probe.expectDenial(await denialOf("wait", { ms: 1, no_such_argument: 1 }), "bad_arguments"),
    ),
    await attempt("subscribe", async () => void await subscription),
    await attempt(
      "controlTopic",
      async () => expect(!(await subscription).unavailable?.includes("control"), await subscription),
    ),
    await attempt("eventMethod", async () => expect((await subscription).method === EVENT_METHOD, await subscription)),
    await attempt("log", async () => void await probe.value("action_log", { limit: 1 }, Log)),
    await attempt("taskId", async () => {
      await probe.value("wait", { ms: 1 }, z.unknown());
      const { entries } = await probe.value("action_log", { limit: 200, filter: "wait" }, Log);
      expect(entries?.some((entry) => entry.task === task), entries?.at(-1));
    }),
    ...await withControls(probe, busyWith),
  ];
  await session.close();
  return checks;
}

/** Never takes the controls from a person or from a run. */
async function withControls(probe: Probe, busyWith: string | undefined): Promise<Check[]> {
  const holder = (await probe.value("room_state", {}, Room).catch(() => undefined))?.controller_id;
  const skipped = DRIVING_CHECKS.map((id) => check(id, "skip"));
  if (busyWith || (holder && holder !== "agent")) {
    return [
      check("controls", "warn", busyWith ?? t("doctor.personHolds")),
      await probe.checkCapture(false),
      ...skipped,
    ];
  }
  const controls = await attempt(
    "controls",
    async () => void await probe.value("request_control", { timeout_ms: 5000 }, z.unknown()),
  );
  try {
    if (controls.state !== "ok") return [controls, await probe.checkCapture(false), ...skipped];
    const [screen, commands] = await Promise.all([checkScreen(probe), checkCommands(probe)]);
    return [controls, ...screen, ...commands];
  } finally {
    await probe.session.call({ name: "release_control", timeoutMs: 1000 }, {});
  }
}
