// The panel's port.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
// @ts-types="@types/ws"
import type { WebSocket } from "ws";
import { Admission } from "./admission.ts";
import { MAX_PAGE_MESSAGE, ROOM_PATH, SCREEN_PATH } from "./messages.ts";
import type { Relay } from "./relay.ts";
import { contentAt, headersFor, type Reply, turnedAway, welcome } from "./replies.ts";
import { Seat } from "./seat.ts";
import type { PanelSockets } from "./worker.ts";

const LOOPBACK = "127.0.0.1";
const MAX_CONNECTIONS = 512;
const MAX_PAGES = 32;
const REQUEST_MS = 10_000;

export interface Site {
  newAddress(): string;
}

export async function openSite(sockets: PanelSockets, relay: Relay): Promise<Site> {
  // Imported here, because a bundle loads all its static imports as it starts.
  const [http, { WebSocketServer }] = await Promise.all([
    import("node:http"),
    // @ts-types="@types/ws"
    import("ws"),
  ]);
  const server = http.createServer({ headersTimeout: REQUEST_MS, requestTimeout: REQUEST_MS });
  server.maxConnections = MAX_CONNECTIONS;
  await new Promise<void>((resolve, reject) => server.on("error", reject).listen({ host: LOOPBACK, port: 0 }, resolve));
  const host = `${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  const origin = `http://${host}`;
  const websockets = new WebSocketServer({ noServer: true, maxPayload: MAX_PAGE_MESSAGE, clientTracking: false });
  const admission = new Admission();
  const seats = new Map<string, Seat>();

  /** Undefined when the request names another host, as after DNS rebinding, or comes from another origin's page. */
  function addressOf({ headers, url = "" }: IncomingMessage): URL | undefined {
    const isOurs = headers.host === host && (headers.origin ?? origin) === origin && url.startsWith("/");
    return isOurs && URL.parse(origin + url) || undefined;
  }

  async function answer(request: IncomingMessage): Promise<Reply> {
    const url = addressOf(request);
    if (!url) return turnedAway();
    if (request.method !== "GET") return { status: 405 };
    const visit = url.pathname === "/" && admission.redeem(url.searchParams.get("token") ?? "");
    if (visit) return welcome(visit);
    const path = admission.pathWithin(url.pathname, request.headers.cookie);
    // A page on another port sends no Origin for a picture or a script, but the browser says whose request it is.
    const isFromElsewhere = /-site$/.test(String(request.headers["sec-fetch-site"]));
    return path === undefined || isFromElsewhere ? turnedAway() : await contentAt(path, relay);
  }

  function seatPage(page: WebSocket): void {
    const seat = new Seat(sockets, relay);
    seats.set(seat.id, seat);
    seat.serve(page).catch(() => page.terminate()).finally(() => seats.delete(seat.id));
  }

  function takerOf(request: IncomingMessage): ((page: WebSocket) => void) | undefined {
    const url = request.headers.origin ? addressOf(request) : undefined;
    const path = url && admission.pathWithin(url.pathname, request.headers.cookie);
    if (path === ROOM_PATH && seats.size < MAX_PAGES) return seatPage;
    const seat = path === SCREEN_PATH ? seats.get(url!.searchParams.get("seat") ?? "") : undefined;
    return seat && ((page) => seat.showScreen(page));
  }

  server.on("request", async (request: IncomingMessage, response: ServerResponse) => {
    const reply = await answer(request).catch((): Reply => ({ status: 500 }));
    response.writeHead(reply.status, headersFor(reply, host)).end(reply.body);
  });

  server.on("upgrade", (request: IncomingMessage, socket: Duplex, head: Buffer) => {
    socket.on("error", () => socket.destroy());
    const take = takerOf(request);
    if (take) websockets.handleUpgrade(request, socket, head, (page) => take(page.on("error", () => page.terminate())));
    else socket.end("HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\nconnection: close\r\n\r\n", () => socket.destroy());
  });

  return { newAddress: () => `${origin}/?token=${admission.newToken()}` };
}
