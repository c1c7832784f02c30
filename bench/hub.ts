// One real hub, with one paired link and then with a thousand. The machines are stand-ins that answer at once.
// Deno's own WebSocket holds a second small frame back for 40 ms.
// @ts-types="@types/ws"
import { WebSocket } from "ws";
import { decodeFrame, encodeFrame, topicOf } from "../src/base/phoenix.ts";
import { HubStore } from "../src/hub/store.ts";
import { hubCaller } from "./hub_caller.ts";
import { report, scratchFolder, timed, WARRANT } from "./measure.ts";

const SIZES = [1, 1000];
const CALLS = 500;
const HEARTBEAT_MS = 30_000;
const SCOPE = { tier: "curated", roots: ["/srv/project"] };

/** Over HTTP and within the hub's limits, since an approved code no longer counts against them. Gives the id. */
async function pairAndLink(endpoint: string, store: HubStore, name: string): Promise<string> {
  const body = JSON.stringify({ name, platform: "linux-x64", ...SCOPE });
  const offer = await (await fetch(`${endpoint}/controller/pairings`, { method: "POST", body })).json();
  store.approve(offer.code);
  const headers = { "x-pairing-secret": offer.poll_secret };
  const claim = await (await fetch(`${endpoint}/controller/pairings/${offer.pairing_id}`, { headers })).json();

  const socket = new WebSocket(
    `${endpoint.replace("http", "ws")}/controller/socket/websocket?vsn=2.0.0&token=${claim.token}`,
  );
  const push = (event: string, payload = {}, topic = topicOf(claim.machine_id)): void =>
    socket.send(encodeFrame({ joinRef: "1", ref: event, topic, event, payload }));
  const heartbeat = (): void => push("heartbeat", {}, "phoenix");
  const linked = Promise.withResolvers<string>();
  const timer = setInterval(heartbeat, HEARTBEAT_MS);
  socket.onopen = () => push("phx_join");
  socket.onclose = () => {
    clearInterval(timer);
    linked.reject(new Error(`The hub closed the link of ${name}`));
  };
  socket.onmessage = ({ data }) => {
    const { ref, event, payload: { request_id } } = decodeFrame(String(data))!;
    if (ref === "heartbeat") linked.resolve(claim.machine_id);
    if (ref === "phx_join") {
      push("hello", SCOPE);
      heartbeat();
    }
    if (event === "run") {
      push("chunk", { request_id, text: name });
      push("exit", { request_id, exit_code: 0, status: "completed" });
    }
  };
  return linked.promise;
}

function residentMegabytes(pid: number): number {
  return Number(/VmRSS:\s*(\d+)/.exec(Deno.readTextFileSync(`/proc/${pid}/status`))![1]) / 1024;
}

export async function measureHub(): Promise<void> {
  using scratch = scratchFolder();
  const home = `${scratch.path}/.warrant`;
  await using hub = new Deno.Command(WARRANT, {
    args: ["hub", "--listen", "127.0.0.1:0", "--json"],
    env: { HOME: scratch.path, PATH: "/usr/bin:/bin" },
    clearEnv: true,
    stdout: "piped",
  }).spawn();
  const { endpoint } = JSON.parse(new TextDecoder().decode((await hub.stdout.getReader().read()).value));
  using store = new HubStore(home, "hub");
  const call = await hubCaller(home);
  const run = (machine: string): Promise<unknown> => call("machine_run", { machine, argv: ["true"] });

  const ids: string[] = [];
  const columns: number[][] = [];
  for (const size of SIZES) {
    while (ids.length < size) ids.push(await pairAndLink(endpoint, store, `machine-${ids.length}`));
    let turn = 0;
    const runOnNext = (): Promise<unknown> => run(ids[turn++ % size]!);
    await timed(2 * CALLS, runOnNext); // Both sizes are measured warm.
    const roundTrip = await timed(CALLS, runOnNext);
    const memory = residentMegabytes(hub.pid);
    const onAll = await timed(5, () => Promise.all(ids.map(run)));
    const online = (await call("machine_list") as { online: boolean }[]).filter(({ online }) => online).length;
    if (online !== size) throw new Error(`${online} of ${size} links are online`);
    columns.push([online, memory, roundTrip, onAll]);
  }

  const [one, many] = columns as [number[], number[]];
  report("One hub on loopback. A round trip is machine_run, from an MCP client to a machine and back", [
    ["", ...SIZES.map((size) => `${size} paired`), "many / one"],
    ...["links online at the end", "hub's memory, MB", "round trip, ms", "a call to every machine at once, ms"]
      .map((name, row) => [name, one[row]!, many[row]!, many[row]! / one[row]!]),
  ]);
}

if (import.meta.main) await measureHub();
