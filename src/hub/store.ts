// Who asked to pair, and who is paired. The hub and the commands that manage it share this file.
import type { DatabaseSync, SQLInputValue } from "node:sqlite";
import { Failure, failure, isDiskFull, reasonOf } from "../base/failure.ts";
import { FORMAT_VERSION } from "../base/format.ts";
import { infoUnlessAbsent } from "../base/files.ts";
import { makePrivateFolder } from "../base/home.ts";
import type { MachineListing } from "../base/machine_protocol.ts";
import { sha256 } from "../trail/objects.ts";
import { atomically, openDatabase } from "../trail/store.ts";
import type { Applicant, Scope } from "./shapes.ts";

const SCHEMA = `
  CREATE TABLE pairings (
    id TEXT PRIMARY KEY, code TEXT NOT NULL UNIQUE, secret_hash TEXT NOT NULL, address TEXT NOT NULL,
    applicant TEXT NOT NULL, expires_at INTEGER NOT NULL, machine TEXT
  ) STRICT;
  CREATE TABLE machines (
    id TEXT PRIMARY KEY, token_hash TEXT UNIQUE, name TEXT NOT NULL, platform TEXT NOT NULL, tier TEXT NOT NULL,
    roots TEXT NOT NULL, online INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE TABLE sessions (
    machine TEXT NOT NULL, request TEXT NOT NULL, session TEXT NOT NULL, at INTEGER NOT NULL,
    PRIMARY KEY (machine, request)
  ) STRICT;
  PRAGMA user_version = ${FORMAT_VERSION};`;

const CODE_LIFE_MS = 600_000;
/** The longest that a delegation lasts, and how long an expired code is still told from one that never was. */
const MEMORY_MS = 3_600_000;
const MOST_CODES_PER_ADDRESS = 10;
const MOST_CODES = 200;
/** No 0, 1, I or O. There are 32, so that every byte picks evenly. */
const CODE_LETTERS = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ";

export interface Offer {
  pairing_id: string;
  code: string;
  poll_secret: string;
  expires_at: string;
}

export type Claim =
  | { status: "pending" | "expired" }
  | { status: "approved"; token: string; machine_id: string; name: string };

interface PairingRow {
  id: string;
  address: string;
  applicant: string;
  expires_at: number;
  machine: string | null;
}

type MachineRow = Omit<MachineListing, "roots" | "online"> & { roots: string; online: number };

export class HubStore {
  readonly #database: DatabaseSync;
  #seenVersion?: string;

  /** Only a hub makes the file, since runs take it as a sign of paired machines. Others then get an empty store. */
  constructor(home: string, user: "hub" | "owner") {
    const path = `${home}/hub.db`;
    if (user === "hub") makePrivateFolder(home);
    try {
      if (user === "hub") Deno.openSync(path, { write: true, create: true, mode: 0o600 }).close();
      this.#database = openDatabase(infoUnlessAbsent(path) ? path : ":memory:", false).database;
      this.#database.exec("PRAGMA journal_mode = WAL");
      atomically(this.#database, () => {
        const version = this.#row<{ user_version: number }>("PRAGMA user_version")!.user_version;
        if (version === 0) this.#database.exec(SCHEMA);
      });
    } catch (error) {
      if (error instanceof Failure || isDiskFull(error)) throw error;
      throw failure("hub.storeUnusable", { path, reason: reasonOf(error) });
    }
  }

  /** Undefined when too many codes are waiting for approval, from this address or in all. */
  async startPairing(applicant: Applicant, address: string): Promise<Offer | undefined> {
    const [id, secret, now] = [crypto.randomUUID(), newSecret(), Date.now()];
    const secretHash = await hashOf(secret);
    const waiting = this.#rows<PairingRow>(
      "SELECT address FROM pairings WHERE machine IS NULL AND expires_at > ?",
      now,
    );
    if (waiting.length >= MOST_CODES) return undefined;
    if (waiting.filter((other) => other.address === address).length >= MOST_CODES_PER_ADDRESS) return undefined;
    const code = Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => CODE_LETTERS[byte % 32]).join("");
    const expiresAt = now + CODE_LIFE_MS;
    this.#change("DELETE FROM pairings WHERE expires_at < ?", now - MEMORY_MS);
    this.#change(
      "INSERT INTO pairings VALUES (?, ?, ?, ?, ?, ?, NULL)",
      ...[id, code, secretHash, address, JSON.stringify(applicant), expiresAt],
    );
    return {
      pairing_id: id,
      code: `${code.slice(0, 4)}-${code.slice(4)}`,
      poll_secret: secret,
      expires_at: new Date(expiresAt).toISOString(),
    };
  }

  /** The machine then has the life of a code again in which to claim its token. */
  approve(typed: string): Applicant & { id: string; address: string } {
    return atomically(this.#database, () => {
      const code = typed.toUpperCase().replace(/[\s-]/g, "");
      const pairing = this.#row<PairingRow>("SELECT * FROM pairings WHERE code = ?", code);
      if (!pairing) throw failure("hub.noSuchCode", { code: typed });
      if (pairing.machine) throw failure("hub.codeUsed", { code: typed });
      if (pairing.expires_at <= Date.now()) throw failure("hub.codeExpired", { code: typed });
      const applicant: Applicant = JSON.parse(pairing.applicant);
      const { name, platform, tier, roots } = applicant;
      const id = crypto.randomUUID();
      this.#change(
        "INSERT INTO machines VALUES (?, NULL, ?, ?, ?, ?, 0)",
        id,
        name,
        platform,
        tier,
        JSON.stringify(roots),
      );
      this.#change(
        "UPDATE pairings SET machine = ?, expires_at = ? WHERE code = ?",
        id,
        Date.now() + CODE_LIFE_MS,
        code,
      );
      return { id, ...applicant, address: pairing.address };
    });
  }

  /** The token is made here and handed over once, so it is never on disk. Undefined for a wrong id or secret. */
  async claim(pairingId: string, secret: string): Promise<Claim | undefined> {
    const token = `smct_${newSecret()}`;
    const [secretHash, tokenHash] = await Promise.all([hashOf(secret), hashOf(token)]);
    const pairing = this.#row<PairingRow>(
      "SELECT * FROM pairings WHERE id = ? AND secret_hash = ?",
      pairingId,
      secretHash,
    );
    if (!pairing) return undefined;
    if (pairing.expires_at <= Date.now()) return { status: "expired" };
    if (!pairing.machine) return { status: "pending" };
    const claimed = this.#row<{ name: string }>(
      "UPDATE machines SET token_hash = ? WHERE id = ? AND token_hash IS NULL RETURNING name",
      ...[tokenHash, pairing.machine],
    );
    return claimed && { status: "approved", token, machine_id: pairing.machine, name: claimed.name };
  }

  async machineWith(token: string): Promise<string | undefined> {
    return this.#row<MachineRow>("SELECT id FROM machines WHERE token_hash = ?", await hashOf(token))?.id;
  }

  machines(): MachineListing[] {
    return this.#rows<MachineRow>("SELECT id, name, platform, tier, roots, online FROM machines ORDER BY name, id")
      .map((row) => ({ ...row, roots: JSON.parse(row.roots), online: row.online === 1 }));
  }

  /** An id comes first, since a machine chooses its own name. */
  idsOf(idOrName: string): string[] {
    const by = (column: string): string[] =>
      this.#rows<MachineRow>(`SELECT id FROM machines WHERE ${column} = ?`, idOrName).map(({ id }) => id);
    const exact = by("id");
    return exact.length > 0 ? exact : by("name");
  }

  revoke(id: string): void {
    this.#change("DELETE FROM machines WHERE id = ?", id);
  }

  /** False when the machine has been revoked. */
  markOnline(id: string, { tier, roots }: Scope): boolean {
    return this.#change(
      "UPDATE machines SET online = 1, tier = ?, roots = ? WHERE id = ?",
      tier,
      JSON.stringify(roots),
      id,
    );
  }

  markOffline(id: string): void {
    this.#change("UPDATE machines SET online = 0 WHERE id = ?", id);
  }

  /** For the hub, as it starts. What it writes is not worth a sync: a power cut at worst has a machine pair again. */
  startServing(): void {
    this.#database.exec("PRAGMA synchronous = NORMAL; UPDATE machines SET online = 0");
  }

  /** Undefined when no process has written since the last call. */
  machinesIfChanged(): MachineListing[] | undefined {
    const { version } = this.#row<{ version: string }>(
      "SELECT data_version || ' ' || total_changes() AS version FROM pragma_data_version",
    )!;
    if (version === this.#seenVersion) return undefined;
    this.#seenVersion = version;
    return this.machines();
  }

  keepSession(machine: string, request: string, session: string): void {
    this.#change("DELETE FROM sessions WHERE at < ?", Date.now() - MEMORY_MS);
    this.#change("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?)", machine, request, session, Date.now());
  }

  sessionOf(machine: string, request: string): string | undefined {
    const query = "SELECT session FROM sessions WHERE machine = ? AND request = ?";
    return this.#row<{ session: string }>(query, machine, request)?.session;
  }

  [Symbol.dispose](): void {
    this.#database.close();
  }

  #rows<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#database.prepare(sql).all(...values) as Row[];
  }

  #row<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.#rows<Row>(sql, ...values)[0];
  }

  #change(sql: string, ...values: SQLInputValue[]): boolean {
    return this.#database.prepare(sql).run(...values).changes > 0;
  }
}

function newSecret(): string {
  return crypto.getRandomValues(new Uint8Array(32)).toBase64({ alphabet: "base64url", omitPadding: true });
}

function hashOf(secret: string): Promise<string> {
  return sha256(new TextEncoder().encode(secret));
}
