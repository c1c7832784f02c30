// The port that machines dial.
import { createPrivateKey, X509Certificate } from "node:crypto";
import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
// @ts-types="@types/ws"
import { WebSocketServer } from "ws";
import { failure, reasonOf } from "../base/failure.ts";
import { bracketed } from "./address.ts";
import type { Fleet } from "./fleet.ts";
import { answerPairing, urlOf } from "./pairing.ts";
import type { AskStore } from "./requests.ts";

/** Room for the longest transcript that a Sarah controller sends, with every character escaped. */
const MAX_FRAME_BYTES = 1 << 20;
const MAX_CONNECTIONS = 10_000;
/** For the TLS handshake, and again for a connection's one request. */
const HANDSHAKE_MS = 10_000;

export interface WebSettings {
  ip: string;
  port: number;
  tls?: { cert: string; key: string };
}

/** Gives the port once it listens. */
export async function serveWeb({ ip, port, tls }: WebSettings, askStore: AskStore, fleet: Fleet): Promise<number> {
  const server = tls ? secureServer(tls) : http.createServer();
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_FRAME_BYTES, clientTracking: false });
  const deadlines = new WeakMap<Duplex, ReturnType<typeof setTimeout>>();
  server.maxConnections = MAX_CONNECTIONS;

  server.on(tls ? "secureConnection" : "connection", (socket: Duplex) => {
    deadlines.set(socket, setTimeout(() => socket.destroy(), HANDSHAKE_MS));
    socket.on("error", () => socket.destroy()).on("close", () => clearTimeout(deadlines.get(socket)));
  });

  server.on("request", async (request: http.IncomingMessage, response: http.ServerResponse) => {
    const [status, body] = await answerPairing(request, tls ? "https" : "http", askStore)
      .catch(() => [500, { error: "hub_failed" }] as const);
    response.writeHead(status, {
      "content-type": typeof body === "string" ? "text/plain; charset=utf-8" : "application/json",
      "cache-control": "no-store",
      connection: "close",
    }).end(typeof body === "string" ? body : JSON.stringify(body));
  });

  server.on("upgrade", async (request: http.IncomingMessage, socket: Duplex, head: Buffer) => {
    const refuse = (status: number): void =>
      void socket.end(
        `HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\ncontent-length: 0\r\nconnection: close\r\n\r\n`,
      );
    const url = urlOf(request);
    if (url?.pathname !== "/controller/socket/websocket") return refuse(404);
    const id = await askStore("machineWith", url.searchParams.get("token") ?? "").catch(() => null);
    if (!id) return refuse(id === null ? 500 : 403);
    sockets.handleUpgrade(request, socket, head, (upgraded) => {
      clearTimeout(deadlines.get(socket));
      fleet.admit(id, upgraded);
    });
  });

  await once(server.listen({ host: ip, port }), "listening").catch((error) => {
    throw failure("hub.cannotListen", { address: `${bracketed(ip)}:${port}`, reason: reasonOf(error) });
  });
  server.on("error", () => {}); // A failed accept costs one connection.
  return (server.address() as AddressInfo).port;
}

function secureServer(tls: { cert: string; key: string }): http.Server {
  try {
    if (new X509Certificate(tls.cert).checkPrivateKey(createPrivateKey(tls.key))) {
      return https.createServer({ ...tls, handshakeTimeout: HANDSHAKE_MS });
    }
  } catch (error) {
    throw failure("hub.badIdentity", { reason: reasonOf(error) });
  }
  throw failure("hub.keyMismatch");
}
