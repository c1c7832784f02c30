// The certificate that a hub shows.
import { replaceFile } from "../base/durable.ts";
import { failure } from "../base/failure.ts";
import { infoOf } from "../base/files.ts";
import { refuseNewerFile, versionedText } from "../base/format.ts";
import { partUrl } from "../base/self.ts";
import { readUserFile } from "../base/user_file.ts";
import { sha256 } from "../trail/objects.ts";

const MAX_PEM_BYTES = 1 << 20;
const CERTIFICATES = /-----BEGIN CERTIFICATE-----[\w+/=\s]+-----END CERTIFICATE-----/g;
const PRIVATE_KEY = /-----BEGIN ((?:RSA |EC )?PRIVATE KEY)-----[\w+/=\s]+-----END \1-----/;

export interface Identity {
  cert: string;
  key: string;
  /** The SHA-256 of the first certificate's DER. */
  pin: string;
}

export async function readIdentity(certPath: string, keyPath: string): Promise<Identity> {
  const chain = readUserFile(certPath, MAX_PEM_BYTES).match(CERTIFICATES);
  const der = chain && derOf(chain[0]);
  if (!der) throw failure("hub.notCertificate", { path: certPath });
  const key = readUserFile(keyPath, MAX_PEM_BYTES).match(PRIVATE_KEY)?.[0];
  if (!key) throw failure("hub.notKey", { path: keyPath });
  return { cert: chain.join("\n"), key, pin: await sha256(der) };
}

/** Made on first use and then kept, because every paired machine has pinned it. */
export async function ownIdentity(home: string, hosts: string[]): Promise<Identity> {
  const path = `${home}/hub.pem`;
  if (!infoOf(path)) {
    const { makeCertificate }: typeof import("./certificate.ts") = await import(partUrl("certificate").href);
    replaceFile(path, versionedText(await makeCertificate([...new Set(hosts)])));
  }
  refuseNewerFile(path);
  return readIdentity(path, path);
}

function derOf(pem: string): Uint8Array<ArrayBuffer> | undefined {
  try {
    return Uint8Array.fromBase64(pem.split("-----")[2]!);
  } catch {
    return undefined;
  }
}
