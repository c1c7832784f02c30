// The names that the machine tools and their clients share.

/** In the `_meta` of a call. */
export const CALL_KEYS = {
  /** A fresh id for each call, which becomes the job's. */
  request: "warrant/request",
  /** True when the call was made before a connection dropped. */
  repeat: "warrant/repeat",
} as const;

/** The id of the machine that Warrant itself runs on. */
export const LOCAL_MACHINE = "local";

export function hubSocket(home: string): string {
  return `${home}/run/hub.sock`;
}
