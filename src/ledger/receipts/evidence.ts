// An independent verifier's receipt as evidence.
import { configPath } from "../../base/config.ts";
import { failure } from "../../base/failure.ts";
import { sha256 } from "../../trail/objects.ts";
import { SigningKey } from "../../trail/signing_key.ts";
import type { Observation } from "../events.ts";
import { hashOfProjectFile } from "../project_file.ts";
import { ledgerSettings } from "../settings.ts";
import type { Surroundings } from "../surroundings.ts";
import { opened, publicKeyIn, RECEIPT_BYTES } from "./envelope.ts";
import { AGENT_RUN, hasExpired, type Statement, statementIn, VERDICT } from "./statement.ts";

/**
 * `bytes` are those of the file at `path`. Throws, with the cause, unless a configured verifier signed it and it speaks of
 * this very claim. The source is `receipt`.
 */
export async function observeReceipt(
  { project: { home } }: Surroundings,
  { path, bytes }: { path: string; bytes: Uint8Array<ArrayBuffer> },
  claimText: string,
): Promise<Observation & { stance: "supports" | "refutes" }> {
  if (bytes.length > RECEIPT_BYTES) throw failure("file.tooLarge", { path, limit: RECEIPT_BYTES });
  const { independent, own, unusable } = await verifiersOf(home);
  const signed = await opened(new TextDecoder().decode(bytes), [...independent.keys(), ...own], path);
  if (!signed && unusable) throw failure("receipt.badVerifier", { name: unusable, config: configPath(home) });
  if (!signed) throw failure("receipt.noVerifier", { path, config: configPath(home) });
  const verifier = independent.get(signed.key);
  if (verifier === undefined) throw failure("receipt.ownKey", { path });

  const statement = statementIn(signed.payload, path);
  const statuses = claimsOf(statement).filter(({ text }) => text.trim() === claimText).map(({ status }) => status);
  if (statuses.length === 0) throw failure("receipt.otherClaim", { path });
  const isRefuted = statuses.includes("refuted");
  if (!isRefuted && statuses.some((status) => status !== "supported")) throw failure("receipt.unsettled", { path });
  const expires = statement.predicateType === VERDICT ? statement.predicate.expires : undefined;
  if (hasExpired(expires)) throw failure("receipt.expired", { path, expires: expires! });
  const binding = { verifier, key: signed.key, ...expires && { expires } };
  return {
    source: "receipt",
    ref: path,
    sha256: await sha256(bytes),
    binding,
    stance: isRefuted ? "refutes" : "supports",
  };
}

export async function isReceiptCurrent({ project }: Surroundings, seen: Observation): Promise<boolean> {
  const { key = "", expires } = seen.binding ?? {};
  return !hasExpired(expires) && (await verifiersOf(project.home)).independent.has(key) &&
    await hashOfProjectFile(project, seen.ref) === seen.sha256;
}

/** The name of each by its key, this home's own key, and a name whose key cannot be read. */
async function verifiersOf(
  home: string,
): Promise<{ independent: Map<string, string>; own: string[]; unusable: string | undefined }> {
  const own = (await SigningKey.load(home))?.publicKey;
  const all = Object.entries((await ledgerSettings(home)).verifiers).map(([name, text]) => ({
    name,
    key: publicKeyIn(text),
  }));
  const independent = new Map(all.flatMap(({ name, key }) => key && key !== own ? [[key, name]] : []));
  return { independent, own: own ? [own] : [], unusable: all.find(({ key }) => !key)?.name };
}

function claimsOf({ predicateType, predicate }: Statement): { text: string; status: string }[] {
  if (predicateType === VERDICT) return [{ text: predicate.claim, status: predicate.verdict }];
  if (predicateType !== AGENT_RUN) return predicate.claims;
  return predicate.claims.map(({ text, proven }) => ({ text, status: proven ? "supported" : "open" }));
}
