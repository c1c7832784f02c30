// The proxy's HTTP: tunnels, and plain requests.
import { createServer, type IncomingMessage, request as send, type Server, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import policy from "../../../policy/network.json" with { type: "json" };
import { parseAuthority, type Target } from "../../base/host_pattern.ts";
import { Refusal, responseFor } from "./refusals.ts";

const WHOLE_ADDRESS = /^http:\/\/([^/?#]*)\/?(.*)$/i;
const FOR_ONE_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|upgrade|expect|host)$/i;

/** Judges a target and connects to it, or throws a Refusal. */
export type Reach = (target: Target) => Promise<Socket>;

export function proxyServer(reach: Reach, limits: typeof policy.limits = policy.limits): Server {
  const server = createServer({
    maxHeaderSize: limits.headerBytes,
    requestTimeout: 0,
    requireHostHeader: false,
  });
  server.maxConnections = limits.connections;
  server.setTimeout(limits.idleMs);

  /** One request a connection, so what follows it can reach neither another host nor this one under another name. */
  const used = new WeakSet<Socket>();
  server.on("connection", (client: Socket) => {
    const deadline = setTimeout(() => used.has(client) || client.destroy(), limits.headerMs);
    client.on("error", () => client.destroy()).on("close", () => clearTimeout(deadline));
  });

  /** The far end lasts no longer than the client. */
  async function open(client: Socket, authority: string, usualPort?: number): Promise<Socket> {
    const { host, port = usualPort } = parseAuthority(authority) ?? {};
    if (!host || !port) throw new Refusal("malformed");
    const far = await reach({ host, port });
    if (client.destroyed) far.destroy();
    client.once("close", () => far.destroy());
    return far;
  }

  async function tunnel({ url = "" }: IncomingMessage, client: Socket, head: Uint8Array): Promise<void> {
    client.setTimeout(limits.idleMs, () => client.destroy());
    const far = await open(client, url);
    client.write("HTTP/1.1 200 Connection established\r\n\r\n");
    far.on("error", () => client.destroy()).write(head);
    client.pipe(far).pipe(client);
  }

  async function forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (used.has(request.socket)) return;
    used.add(request.socket);
    const [, authority = "", rest] = WHOLE_ADDRESS.exec(request.url ?? "") ?? [];
    const far = await open(request.socket, authority, 80);
    const onward = send({
      createConnection: () => far,
      method: request.method,
      path: `/${rest}`,
      headers: ["Host", authority, ...passedOn(request)],
      maxHeaderSize: limits.headerBytes,
    });
    const answer = await new Promise<IncomingMessage>((resolve, reject) => {
      const fail = (): void => reject(new Refusal("unreachable"));
      request.pipe(onward.on("response", resolve).on("error", fail).on("close", fail));
    });
    const isOld = request.httpVersion === "1.0";
    response.writeHead(answer.statusCode!, answer.statusMessage, passedOn(answer, isOld));
    answer.on("error", () => response.destroy()).pipe(response);
  }

  server.on("connect", (request: IncomingMessage, client: Socket, head: Uint8Array) => {
    if (used.has(client)) return void client.destroy();
    used.add(client);
    tunnel(request, client, head).catch((error) => turnAway(client, error));
  });
  server.on("request", (request: IncomingMessage, response: ServerResponse) => {
    forward(request, response).catch((error) => turnAway(request.socket, error));
  });
  return server;
}

/** A client of HTTP/1.0 cannot read chunks. */
function passedOn({ rawHeaders }: IncomingMessage, dropsChunks = false): string[] {
  const isKept = (name: string): boolean =>
    !FOR_ONE_HOP.test(name) && !(dropsChunks && /^transfer-encoding$/i.test(name));
  return [...rawHeaders.filter((_, index) => isKept(rawHeaders[index - index % 2]!)), "Connection", "close"];
}

function turnAway(client: Socket, error: unknown): void {
  client.end(responseFor(error instanceof Refusal ? error.reason : "unreachable"), () => client.destroy());
}
