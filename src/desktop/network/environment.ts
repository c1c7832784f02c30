/** On the sandbox's own loopback. */
export const PROXY_ADDRESS = { hostname: "127.0.0.1", port: 3128 };

const PROXY = `http://${PROXY_ADDRESS.hostname}:${PROXY_ADDRESS.port}`;
const DIRECT = "localhost,127.0.0.1,::1,0.0.0.0,127.0.0.0/8";

/** In both cases, because programs differ in which they read. */
export const PROXY_ENVIRONMENT: Record<string, string> = {
  http_proxy: PROXY,
  https_proxy: PROXY,
  no_proxy: DIRECT,
  HTTP_PROXY: PROXY,
  HTTPS_PROXY: PROXY,
  NO_PROXY: DIRECT,
};
