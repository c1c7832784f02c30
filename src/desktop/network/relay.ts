// SKELETON (network). Runs in the steward: passes each connection to PROXY_ADDRESS on to the proxy's socket.
export function relayToProxy(): void {}
