// The address rule: which addresses are the public internet's.
import policy from "../../../policy/network.json" with { type: "json" };
import { isAddress, parseAuthority } from "../../base/host_pattern.ts";

/** An address, or the start that a range's addresses share, as binary digits after a digit for the family. */
type Bits = string;

const IPV4_BITS = 32;
const REFUSED = Object.entries(policy.refused).map(([range, reason]) => ({ start: startOf(range), reason }));
const JUDGED_AS_IPV4 = Object.keys(policy.judgedAsIpv4).map(startOf);

/** Undefined for a public address. `own` are this machine's, each with its prefix length, as in `192.0.2.7/24`. */
export function whyNotPublic(address: string, own: string[] = []): string | undefined {
  const given = bitsOf(address);
  if (!given) return "Not an address.";
  const bits = JUDGED_AS_IPV4.some((start) => given.startsWith(start)) ? `4${given.slice(-IPV4_BITS)}` : given;
  const refused = REFUSED.find(({ start }) => bits.startsWith(start));
  if (refused) return refused.reason;
  return own.some((range) => bits.startsWith(homeOf(range))) ? "This machine, or one beside it." : undefined;
}

/** With IPv6 the printer and the router have global addresses too, in the same /64. */
function homeOf(range: string): Bits {
  const [address] = range.split(/[/%]/);
  return startOf(`${address}/${address!.includes(":") ? 64 : IPV4_BITS}`);
}

function startOf(range: string): Bits {
  const [address, length] = range.split("/");
  return bitsOf(address!)!.slice(0, 1 + Number(length));
}

function bitsOf(address: string): Bits | undefined {
  const { host, port } = parseAuthority(address.includes(":") ? `[${address}]` : address) ?? {};
  if (!host || port || !isAddress(host)) return undefined;
  const binary = (numbers: string[], radix: number, width: number): string =>
    numbers.map((number) => parseInt(number, radix).toString(2).padStart(width, "0")).join("");
  if (!host.includes(":")) return `4${binary(host.split("."), 10, 8)}`;
  const [head, tail = ""] = host.split("::").map((half) => binary(half.split(":").filter(Boolean), 16, 16));
  return `6${head!.padEnd(128 - tail.length, "0")}${tail}`;
}
