// Who may come in. A browser sends a host's cookies to all its ports, so a cookie alone would leak to any other local
// server. A visit therefore has a folder with a secret name, which is its cookie's path, and a request needs both.
const COOKIE = "warrant-panel";
const TOKEN_MS = 60 * 60_000;
/** Of unused tokens, and of visits. The oldest gives way. */
const MAX_KEPT = 64;

export class Admission {
  readonly #tokenExpiries = new Map<string, number>();
  /** Each visit's cookie, with its folder. Secrets are looked up by their hash in a Map, and never compared in turn. */
  readonly #visits = new Map<string, string>();

  newToken(): string {
    const token = newSecret();
    keep(this.#tokenExpiries, token, Date.now() + TOKEN_MS);
    return token;
  }

  /** Spends the token. */
  redeem(token: string): { folder: string; setCookie: string } | undefined {
    const expiry = this.#tokenExpiries.get(token) ?? 0;
    this.#tokenExpiries.delete(token);
    if (expiry < Date.now()) return undefined;
    const [folder, cookie] = [`/${newSecret()}/`, `${COOKIE}=${newSecret()}`];
    keep(this.#visits, cookie, folder);
    return { folder, setCookie: `${cookie}; Path=${folder}; HttpOnly; SameSite=Strict` };
  }

  /** What follows the visit's folder in `path`. Undefined unless one of the cookies belongs to that folder. */
  pathWithin(path: string, cookies = ""): string | undefined {
    const folder = cookies.split("; ").map((cookie) => this.#visits.get(cookie))
      .find((folder) => folder && path.startsWith(folder));
    return folder && path.slice(folder.length);
  }
}

function newSecret(): string {
  return crypto.getRandomValues(new Uint8Array(16)).toHex();
}

function keep<Value>(map: Map<string, Value>, key: string, value: Value): void {
  map.set(key, value);
  if (map.size > MAX_KEPT) map.delete(map.keys().next().value!);
}
