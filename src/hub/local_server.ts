// The machine-server Worker: parses one MCP client, and passes what it asks of this machine to the monitor.
import { failure, reasonOf } from "../base/failure.ts";
import { JsonChannel } from "../base/json_channel.ts";
import type { Job, Machine, MachineListing, Machines, Refusal } from "../base/machine_protocol.ts";
import { listenPrivately } from "../base/socket.ts";
import { SocketTransport } from "../base/socket_transport.ts";
import { onAbort } from "../base/waiting.ts";
import { type Monitor, serveJob } from "../base/worker_job.ts";
import { LEDGER_TOOLS } from "./ledger_tools.ts";
import type { JobNews, LocalServerJob } from "./local_messages.ts";
import { MACHINE_TOOLS } from "./machine_tools.ts";
import { StdioTransport } from "./stdio_transport.ts";
import { bind, serveTools } from "./tool_server.ts";

const MAX_LINE = 16 << 20;
/** Jobs end with their client, so none is left to follow again. */
const NOT_KEPT: Refusal = { reason: "unknown_request", detail: "This machine keeps no job of an earlier connection." };

serveJob(async ({ socket, machine, servesLedger }: LocalServerJob, monitor: Monitor): Promise<void> => {
  const tools = [
    ...servesLedger ? bind(LEDGER_TOOLS, monitor) : [],
    ...machine ? bind(MACHINE_TOOLS, behindMonitor(machine, monitor)) : [],
  ];
  const transport = socket ? await acceptOne(socket, monitor) : onStdio(monitor);
  await serveTools(transport, tools);
  if (transport.fault) throw failure("mcp.clientFault", { reason: reasonOf(transport.fault) });
});

function onStdio(monitor: Monitor): StdioTransport {
  monitor.tell("listening");
  return new StdioTransport(MAX_LINE);
}

async function acceptOne(path: string, monitor: Monitor): Promise<SocketTransport> {
  using listener = listenPrivately(path);
  monitor.tell("listening");
  return new SocketTransport(new JsonChannel(await listener.accept(), MAX_LINE));
}

function behindMonitor(listing: MachineListing, monitor: Monitor): Machines {
  async function perform<Ending>(kind: keyof Machine, request: object, job: Job): Promise<Ending> {
    const ticket = await monitor.ask("start", { kind, request, id: job.id });
    using _cancel = onAbort(job.signal, () => monitor.tell("cancel", ticket));
    for (;;) {
      const { text, ending } = await monitor.ask("next", ticket) as JobNews;
      job.onOutput(text);
      if (ending) return ending as Ending;
    }
  }
  const notKept = (): Promise<Refusal> => Promise.resolve(NOT_KEPT);
  return {
    list: () => Promise.resolve([listing]),
    reach: (_id, isRepeat) =>
      isRepeat ? { probe: notKept, run: notKept, delegate: notKept } : {
        probe: (job) => perform("probe", {}, job),
        run: (request, job) => perform("run", request, job),
        delegate: (request, job) => perform("delegate", request, job),
      },
  };
}
