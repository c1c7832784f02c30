// A DSSE envelope around an in-toto statement, and the Ed25519 keys that check one.
import * as z from "zod/mini";
import { failure } from "../../base/failure.ts";
import { jsonOrUndefined, parseShape } from "../../base/shape.ts";
import { sha256 } from "../../trail/objects.ts";
import type { SigningKey } from "../../trail/signing_key.ts";

export const RECEIPT_BYTES = 16 << 20;
const MOST_SIGNATURES = 16;
const PAYLOAD_TYPE = "application/vnd.in-toto+json";
/** What precedes an Ed25519 key's 32 bytes in a PEM file, in base64. */
const KEY_INFO = "MCowBQYDK2VwAyEA";

const Envelope = z.object({
  payloadType: z.string().check(z.maxLength(200)),
  payload: z.string(),
  signatures: z.array(z.object({ keyid: z.nullish(z.string()), sig: z.string() })).check(z.maxLength(MOST_SIGNATURES)),
});
export type Envelope = z.infer<typeof Envelope>;

const utf8 = (text: string): Uint8Array<ArrayBuffer> => new TextEncoder().encode(text);

/** DSSE's pre-authentication encoding is this, and then the payload. No text that the trail signs starts like it. */
function preamble(type: string, payload: Uint8Array): string {
  return `DSSEv1 ${utf8(type).length} ${type} ${payload.length} `;
}

/** In either alphabet, as DSSE demands. */
function fromBase64(text: string): Uint8Array<ArrayBuffer> | undefined {
  try {
    return Uint8Array.fromBase64(text, { alphabet: /[-_]/.test(text) ? "base64url" : "base64" });
  } catch {
    return undefined;
  }
}

/** A key as `warrant audit` prints it, from that or from PEM. Undefined for any other text. */
export function publicKeyIn(text: string): string | undefined {
  const bare = text.replace(/-----(BEGIN|END) PUBLIC KEY-----/g, "").trim();
  const bytes = fromBase64(bare.startsWith(KEY_INFO) ? bare.slice(KEY_INFO.length) : bare);
  return bytes?.length === 32 ? bytes.toBase64({ alphabet: "base64url", omitPadding: true }) : undefined;
}

export async function sealed(statement: unknown, key: SigningKey): Promise<Envelope> {
  const text = JSON.stringify(statement);
  const payload = utf8(text);
  const sig = Uint8Array.fromHex(await key.sign(preamble(PAYLOAD_TYPE, payload) + text)).toBase64();
  const keyid = await sha256(fromBase64(key.publicKey)!);
  return { payloadType: PAYLOAD_TYPE, payload: payload.toBase64(), signatures: [{ keyid, sig }] };
}

/** The payload and the first of `keys` that signed it, if one did. An envelope's `keyid` plays no part. */
export async function opened(
  text: string,
  keys: string[],
  path: string,
): Promise<{ key: string; payload: unknown } | undefined> {
  const refuse = (problem: string): Error => failure("receipt.malformed", { path, problem });
  const value = jsonOrUndefined(text);
  if (value === undefined) throw failure(text.trim() ? "receipt.notJson" : "receipt.empty", { path });
  const { payloadType, signatures, ...envelope } = parseShape(Envelope, value, refuse);
  const payload = fromBase64(envelope.payload);
  if (!payload) throw refuse("payload: base64");
  const signed = await new Blob([preamble(payloadType, payload), payload]).bytes();
  for (const key of keys) {
    const publicKey = await crypto.subtle.importKey("raw", fromBase64(key)!, "Ed25519", false, ["verify"]);
    for (const signature of signatures.map(({ sig }) => fromBase64(sig))) {
      if (signature?.length !== 64 || !await crypto.subtle.verify("Ed25519", publicKey, signature, signed)) continue;
      if (payloadType !== PAYLOAD_TYPE) throw refuse(`payloadType: ${payloadType}`);
      return { key, payload: jsonOrUndefined(new TextDecoder().decode(payload)) };
    }
  }
}
