// SKELETON (network).

/** On the sandbox's own loopback. */
export const PROXY_ADDRESS = { hostname: "127.0.0.1", port: 3128 };

export const PROXY_ENVIRONMENT: Record<string, string> = {};
