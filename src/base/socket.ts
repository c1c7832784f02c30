/** A socket file outlives its server, so only opening it proves anything. Gives the error, if any. */
export async function tryToOpen(path: string): Promise<unknown> {
  try {
    (await Deno.connect({ transport: "unix", path })).close();
  } catch (error) {
    return error;
  }
}

/** Listens on a socket that only this user may open. Its folder must be private, to cover the moment before. */
export function listenPrivately(path: string): Deno.Listener {
  const listener = Deno.listen({ transport: "unix", path });
  Deno.chmodSync(path, 0o600);
  return listener;
}

/** One peer's fault ends its own connection and nothing else. */
export async function acceptAll(listener: Deno.Listener, serve: (socket: Deno.Conn) => Promise<void>): Promise<void> {
  for await (const socket of listener) serve(socket).catch(() => socket[Symbol.dispose]());
}
