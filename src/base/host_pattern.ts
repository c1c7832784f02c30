// Hosts as config lists them and as clients name them, brought to one spelling.

export interface Target {
  /** A name in lower-case ASCII, or an address. IPv6 has no brackets. */
  host: string;
  port: number;
}

export interface HostPattern {
  host: string;
  /** Absent: any. */
  port?: number;
  /** Written `*.host`: the names under it, and not the host itself. */
  isWild: boolean;
}

const AUTHORITY = /^(\[[\da-f:.]+\]|[^\s:/\\?#@[\]]+)(?::(\d{1,5}))?$/i;
export const HOST = /^(?=.{1,253}$)([\w-]{1,63}(\.[\w-]{1,63})*|[\da-f:]+)$/;

/** `host` or `host:port`. The URL parser turns `0x7f.1`, `2130706433` and the like into the address that they mean. */
export function parseAuthority(text: string): { host: string; port?: number } | undefined {
  const [, name, digits] = AUTHORITY.exec(text) ?? [];
  const host = name && URL.parse(`http://${name}`)?.hostname.replace(/^\[|\]$|\.$/g, "");
  const port = digits === undefined ? undefined : Number(digits);
  return host && HOST.test(host) && port !== 0 && (port ?? 1) <= 65_535 ? { host, port } : undefined;
}

export function parsePattern(text: string): HostPattern | undefined {
  const isWild = text.startsWith("*.");
  const named = parseAuthority(isWild ? text.slice(2) : text);
  return named && !(isWild && isAddress(named.host)) ? { ...named, isWild } : undefined;
}

/** For a host as `parseAuthority` spells it. */
export function isAddress(host: string): boolean {
  return /^[\d.]+$|:/.test(host);
}

export function isListed(patterns: string[], target: Target): boolean {
  return patterns.map(parsePattern).some((pattern) =>
    pattern && (pattern.port ?? target.port) === target.port &&
    (pattern.isWild ? target.host.endsWith(`.${pattern.host}`) : target.host === pattern.host)
  );
}

export function authorityOf({ host, port }: Target): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}
