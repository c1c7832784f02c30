// SKELETON (checks). Operator status.

/** Throws, saying why, unless this process can read a sound 0600 `host.token` in `home`. */
export function proveOperator(_home: string): void {}
