// Where a controller dials, and what it trusts there.
import type { Compartment } from "../base/compartment.ts";
import { EXIT, failure } from "../base/failure.ts";
import type { MonitoredWorker } from "../base/monitored_worker.ts";
import { hostAndPort, isLoopback, parseUrl } from "../base/url.ts";

export interface Server {
  /** With no slash at its end. */
  endpoint: string;
  /** The SHA-256 of the only certificate to accept. Without one, the usual authorities decide. */
  pin?: string;
}

/** `source` says where the address came from. */
export function serverAt(source: string, address: string, fingerprint: string | undefined): Server {
  const url = parseUrl(source, address);
  if (url.protocol === "http:" && !isLoopback(url)) throw failure("link.plainHttp", { source }, EXIT.usage);
  const pin = fingerprint?.replaceAll(":", "").toLowerCase();
  if (pin !== undefined && !/^[0-9a-f]{64}$/.test(pin)) throw failure("link.badPin", {}, EXIT.usage);
  return { endpoint: url.origin + url.pathname.replace(/\/+$/, ""), pin };
}

export function isSameOrigin(first: string, second: string | undefined): boolean {
  return new URL(first).origin === URL.parse(second ?? "")?.origin;
}

export function startLink(compartment: Compartment, { endpoint }: Server): MonitoredWorker {
  return compartment.startWorker("link", { endpoint: [hostAndPort(endpoint)] });
}
