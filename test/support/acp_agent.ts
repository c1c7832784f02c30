// An ACP agent on the official SDK, whose prompt is a JSON list of steps. Any other prompt is said back.
//   {say: TEXT, times?}    {update: SESSION_UPDATE}    {ask: TOOL_CALL, options?}, which says "[OPTION]"
//   {touch: PATH}    {waitFor: PATH}    {tell: "env" | "session"}    {orphan: PID_FILE}    {deaf: true}
//   {raw: LINE}    {huge: LENGTH}    {stop: REASON}    {fail: MESSAGE}    {logOut: true}    {exit: CODE}
// Its arguments switch on: no-load, login, bad-login, version-2, mute.
import { agent, methods, ndJsonStream, RequestError } from "@agentclientprotocol/sdk";

const CONFIG = `${import.meta.dirname}/../../deno.json`;
const OPTIONS = [
  { optionId: "always", name: "Always", kind: "allow_always" },
  { optionId: "yes", name: "Yes", kind: "allow_once" },
  { optionId: "no", name: "No", kind: "reject_once" },
];

/** An entry for `controller.agents`. */
export function testAgent(...switches) {
  const run = ["run", "-A", "--quiet", "--no-check", "--no-lock", "--node-modules-dir=manual", "--config", CONFIG];
  return { argv: [Deno.execPath(), ...run, import.meta.filename, ...switches] };
}

export const steps = (...list) => JSON.stringify(list);

function serve(has) {
  const session = { how: "new", cwd: "" };
  let isLoggedIn = !has("login") && !has("bad-login");
  let isCancelled = false;
  let isDeaf = false;

  function open(params, how) {
    if (!isLoggedIn) throw RequestError.authRequired();
    Object.assign(session, { how, cwd: params.cwd });
    const { model = "small", model_reasoning_effort = "low" } = JSON.parse(Deno.env.get("CODEX_CONFIG") ?? "{}");
    const select = (id, category, value) => (
      { id, category, name: id, type: "select", currentValue: value, options: [{ value, name: value }] }
    );
    const mode = Deno.env.get("INITIAL_AGENT_MODE") ?? "agent";
    return {
      configOptions: [select("model", "model", model), select("effort", "thought_level", model_reasoning_effort)],
      modes: { currentModeId: mode, availableModes: [{ id: mode, name: mode }] },
    };
  }

  const tell = ({ client, params: { sessionId } }, update) =>
    client.notify(methods.client.session.update, { sessionId, update });
  const say = (context, text) =>
    tell(context, { sessionUpdate: "agent_message_chunk", content: { type: "text", text } });

  async function play(context) {
    const { sessionId, prompt: [{ text }] } = context.params;
    for (const step of text.startsWith("[") ? JSON.parse(text) : [{ say: text }]) {
      if (step.say) { for (let said = 0; said < (step.times ?? 1); said++) await say(context, step.say); }
      if (step.huge) await say(context, "x".repeat(step.huge));
      if (step.update) await tell(context, step.update);
      if (step.tell) await say(context, JSON.stringify(step.tell === "env" ? Deno.env.toObject() : session));
      if (step.ask) {
        const request = { sessionId, toolCall: { toolCallId: "call", ...step.ask }, options: step.options ?? OPTIONS };
        const { outcome } = await context.client.request(methods.client.session.requestPermission, request);
        await say(context, `[${outcome.optionId ?? outcome.outcome}]`);
      }
      if (step.deaf) isDeaf = true;
      if (step.orphan) {
        const { pid } = new Deno.Command("sleep", { args: ["600"] }).spawn();
        Deno.writeTextFileSync(step.orphan, `${Deno.pid} ${pid}`);
      }
      if (step.touch) Deno.writeTextFileSync(step.touch, "");
      while (step.waitFor && !isCancelled && !await Deno.stat(step.waitFor).catch(() => false)) {
        await new Promise((resolve) => setTimeout(resolve, 10));
      }
      if (isCancelled) return { stopReason: "cancelled" };
      if (step.raw) await Deno.stdout.write(new TextEncoder().encode(`${step.raw}\n`));
      if (step.stop) return { stopReason: step.stop };
      if (step.fail) throw new RequestError(-32603, step.fail);
      if (step.logOut) throw RequestError.authRequired();
      if (step.exit) Deno.exit(step.exit);
    }
    return { stopReason: "end_turn" };
  }

  agent({ name: "test-agent" })
    .onRequest(methods.agent.initialize, () =>
      has("mute") ? new Promise(() => {}) : {
        protocolVersion: has("version-2") ? 2 : 1,
        agentCapabilities: { loadSession: !has("no-load") },
        authMethods: [{ id: "first", name: "First" }, { id: "second", name: "Second" }],
      })
    .onRequest(methods.agent.authenticate, ({ params }) => {
      isLoggedIn = params.methodId === "first" && !has("bad-login");
      return {};
    })
    .onRequest(methods.agent.session.new, ({ params }) => ({ ...open(params, "new"), sessionId: crypto.randomUUID() }))
    .onRequest(methods.agent.session.load, async (context) => {
      await say(context, "Said in an earlier turn.");
      return open(context.params, "load");
    })
    .onRequest(methods.agent.session.prompt, play)
    .onNotification(methods.agent.session.cancel, () => void (isCancelled = !isDeaf))
    .connect(ndJsonStream(Deno.stdout.writable, Deno.stdin.readable));
}

if (import.meta.main) serve((name) => Deno.args.includes(name));
