import { EXIT, failure } from "./failure.ts";

/** `name` says where the address came from. The error never quotes it, since it may hold a password. */
export function parseUrl(name: string, text: string, allowsQuery = false): URL {
  const url = URL.parse(text.trim());
  const isPlain = url && /^https?:$/.test(url.protocol) && !(url.username || url.password || url.hash);
  if (!isPlain || (url.search && !allowsQuery) || url.hostname.includes("*")) {
    throw failure("provider.badUrl", { name }, EXIT.usage);
  }
  return url;
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** What a Worker must be granted in order to dial `address`, and no more. */
export function hostAndPort(address: string): string {
  const { hostname, port, protocol } = new URL(address);
  return `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
}

/** A proxy would carry a local conversation off the machine. Call this before starting a Worker that dials. */
export function keepLoopbackDirect(): void {
  const loopback = "localhost,127.0.0.0/8,::1";
  const listed = Deno.env.get("NO_PROXY") ?? Deno.env.get("no_proxy");
  Deno.env.set("NO_PROXY", listed?.startsWith(loopback) ? listed : [loopback, listed].filter(Boolean).join(","));
}
