import * as z from "zod/mini";
import { failure, unlessMissing } from "../base/failure.ts";
import { inOurFormat, versionedJson } from "../base/format.ts";
import { jsonOrUndefined } from "../base/shape.ts";
import { syncFolder, writeFully } from "../base/durable.ts";

const KeyFile = z.object({ kty: z.literal("OKP"), crv: z.literal("Ed25519"), x: z.string(), d: z.string() });

/** The Ed25519 key that signs a home's trails. */
export class SigningKey {
  private constructor(readonly publicKey: string, private readonly pair: CryptoKeyPair) {}

  /** Undefined when the home has no key. */
  static async load(home: string): Promise<SigningKey | undefined> {
    const path = keyPath(home);
    const text = unlessMissing(() => Deno.readTextFileSync(path));
    if (!text) return undefined;
    const stored = inOurFormat(path, jsonOrUndefined(text));
    try {
      const { d, ...publicPart } = KeyFile.parse(stored);
      return new SigningKey(publicPart.x, {
        privateKey: await crypto.subtle.importKey("jwk", { ...publicPart, d }, "Ed25519", false, ["sign"]),
        publicKey: await crypto.subtle.importKey("jwk", publicPart, "Ed25519", false, ["verify"]),
      });
    } catch {
      throw failure("trail.keyDamaged", { path });
    }
  }

  /** Makes the home's key, unless another process got there first. */
  static async create(home: string): Promise<SigningKey> {
    const pair = await crypto.subtle.generateKey("Ed25519", true, ["sign", "verify"]) as CryptoKeyPair;
    const text = versionedJson(KeyFile.parse(await crypto.subtle.exportKey("jwk", pair.privateKey)));
    using file = Deno.openSync(keyPath(home), { write: true, create: true, mode: 0o600 });
    await file.lock(true);
    if (file.statSync().size === 0) {
      writeFully(file, new TextEncoder().encode(text + "\n"));
      file.syncDataSync();
      syncFolder(home);
    }
    return (await SigningKey.load(home))!;
  }

  async sign(statement: string): Promise<string> {
    const signature = await crypto.subtle.sign("Ed25519", this.pair.privateKey, new TextEncoder().encode(statement));
    return new Uint8Array(signature).toHex();
  }

  async verify(statement: string, signature: string): Promise<boolean> {
    if (!/^[0-9a-f]{128}$/.test(signature)) return false;
    const bytes = new TextEncoder().encode(statement);
    return await crypto.subtle.verify("Ed25519", this.pair.publicKey, Uint8Array.fromHex(signature), bytes);
  }
}

export function keyPath(home: string): string {
  return `${home}/trail.key`;
}
