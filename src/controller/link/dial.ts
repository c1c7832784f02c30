import { once } from "node:events";
import net from "node:net";
import tls from "node:tls";
import { failure } from "../../base/failure.ts";
import type { Server } from "../server.ts";

export const ANSWER_MS = 20_000;

/** A connection whose other end is proven. Nothing has been written to it, so a wrong server learns nothing. */
export async function dial({ endpoint, pin }: Server): Promise<net.Socket> {
  const url = new URL(endpoint);
  const host = url.hostname.replace(/^\[|\]$/g, "");
  if (url.protocol === "http:") return await opened(net.connect({ host, port: Number(url.port || 80) }), "connect");

  const servername = net.isIP(host) ? undefined : host;
  const socket = tls.connect({ host, port: Number(url.port || 443), servername, rejectUnauthorized: !pin });
  await opened(socket, "secureConnect");
  if (pin && socket.getPeerCertificate().fingerprint256?.replaceAll(":", "").toLowerCase() !== pin) {
    socket.destroy();
    throw failure("link.wrongCertificate");
  }
  return socket;
}

async function opened(socket: net.Socket, event: string): Promise<net.Socket> {
  const timer = setTimeout(() => socket.destroy(failure("link.noAnswer")), ANSWER_MS);
  await once(socket, event).finally(() => clearTimeout(timer));
  return socket.setNoDelay(true);
}
