// The addresses that the operator configured, and what lies under one.
import { isLoopback } from "../../../base/url.ts";
import { LIMITS } from "../rules.ts";

const PLACEHOLDER = /\{(version|major|minor)\}/g;
/** What some server reads as a step upwards or a separator, although a URL parser does not. */
const AMBIGUOUS = /%(2e|2f|5c|25|3b|[01][\da-f])|;|\.\.(?=%|$|\/)/i;

/** Without its fragment. Undefined unless it is https, or http on loopback, and has no user or password. */
export function addressOf(text: string, base?: string): URL | undefined {
  const url = URL.parse(text, base);
  if (!url || url.username || url.password || url.hostname.includes("*")) return undefined;
  url.hash = "";
  const isSafe = url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url));
  return isSafe && url.href.length <= LIMITS.addressCharacters ? url : undefined;
}

/** A query could carry anything, so only the one that was configured passes. */
export function isUnder(url: URL, scope: URL): boolean {
  if (url.href === scope.href) return true;
  if (url.origin !== scope.origin || url.search || scope.search) return false;
  const folder = scope.pathname.replace(/\/?$/, "/");
  return `${url.pathname}/`.startsWith(folder) && !AMBIGUOUS.test(url.pathname.slice(folder.length));
}

export function isVersioned(template: string): boolean {
  return addressFor(template, "1.2.3")?.href !== addressFor(template, "4.5.6")?.href;
}

export function addressFor(template: string, version: string): URL | undefined {
  const [major = "", minor = "0"] = version.match(/\d+/g) ?? [];
  const values: Record<string, string> = { version, major, minor };
  return addressOf(template.replace(PLACEHOLDER, (_, name: string) => values[name]!));
}

/** A version must not choose the host. */
export function isTemplate(template: string): boolean {
  const [one, another] = [addressFor(template, "1.2.3"), addressFor(template, "4.5.6")];
  return one !== undefined && one.origin === another?.origin && !/[{}]/.test(template.replace(PLACEHOLDER, ""));
}
