// One entry of the config's `mcpServers`, in the shape that other agents use too.
import * as z from "zod/mini";
import { failure } from "../base/failure.ts";
import { isRecord, parseShape } from "../base/shape.ts";
import { isLoopback, parseUrl } from "../base/url.ts";

const Text = z.pipe(z.union([z.string(), z.number(), z.boolean()]), z.transform((value) => String(value)));
const Entry = z.object({
  type: z.optional(z.enum(["stdio", "http", "streamable-http"])),
  command: z.optional(z.string()),
  args: z.optional(z.array(Text)),
  env: z.optional(z.record(z.string(), Text)),
  cwd: z.optional(z.string()),
  url: z.optional(z.string()),
  headers: z.optional(z.record(z.string(), Text)),
});

export type ServerEntry =
  | { argv: string[]; env: Record<string, string>; cwd?: string }
  | { url: URL; headers: Record<string, string> };

/** Undefined for a server that is switched off. Throws for one that cannot be used. */
export function serverEntry(name: string, given: unknown): ServerEntry | undefined {
  if (isRecord(given) && (given.disabled || given.enabled === false)) return undefined;
  const place = `mcpServers.${name}`;
  const refuse = (problem: string): Error => failure("file.wrongShape", { path: place, problem });
  const { command, args = [], env = {}, cwd, url, headers = {} } = parseShape(Entry, given, refuse);
  if (Boolean(command) === Boolean(url)) throw failure("servers.malformed", { place });
  // Warrant may read only the variables that its policy lists, and passing the text on as it stands would be wrong.
  const expandsItself = /(^|\/)(ba|z)?sh$/.test(command ?? "");
  if (/\$\{[^}]+\}/.test(JSON.stringify([url, headers, env, command, cwd, expandsItself || args]))) {
    throw failure("servers.variable", { place });
  }
  if (command) return { argv: [command, ...args], env, cwd };

  const address = parseUrl(`${place}.url`, url!, true);
  if (!isLoopback(address) && address.protocol === "http:" && Object.keys(headers).length > 0) {
    throw failure("provider.plainHttp", { url: address.origin });
  }
  return { url: address, headers };
}
