// The token that proves this machine to its server.
import { replaceFile } from "../base/durable.ts";
import { failure, unlessMissing } from "../base/failure.ts";
import { refuseNewerFile } from "../base/format.ts";
import { Secret } from "../base/secret.ts";
import { readUserFile } from "../base/user_file.ts";
import { Printable } from "./link_messages.ts";

export function tokenPath(home: string): string {
  return `${home}/controller.token`;
}

/** Undefined when this machine is not paired. */
export function readToken(home: string): Secret | undefined {
  const path = tokenPath(home);
  const info = unlessMissing(() => Deno.statSync(path));
  if (info && info.mode! & 0o066) throw failure("token.exposed", { path });
  refuseNewerFile(path);
  return info && tokenIn(path);
}

export function tokenIn(path: string): Secret {
  const token = Printable.safeParse(readUserFile(path, 8192).trim()).data;
  if (!token) throw failure("token.broken", { path });
  return new Secret(token);
}

export function writeToken(home: string, token: Secret): void {
  replaceFile(tokenPath(home), token.reveal());
}

/** Whether there was one. */
export function removeToken(home: string): boolean {
  refuseNewerFile(tokenPath(home));
  return unlessMissing(() => Deno.removeSync(tokenPath(home)) ?? true) ?? false;
}
