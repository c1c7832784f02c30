// Whether the sandbox may reach a host, and at which addresses.
import type { NetworkRules } from "../../base/config_shape.ts";
import { isAddress, isListed, type Target } from "../../base/host_pattern.ts";
import { whyNotPublic } from "./addresses.ts";
import type { Consent } from "./consent.ts";
import { Refusal } from "./refusals.ts";

/** In the sandbox `localhost` is its own, so this machine's loopback has a name of ours as well. */
const THIS_MACHINE = /^(host\.internal|(.*\.)?localhost)$/;

export interface Surroundings {
  /** Undefined when the config is broken. */
  rules(): Promise<NetworkRules | undefined>;
  /** Present while a folder is shared. */
  consent?: Consent;
  resolve(name: string): Promise<string[]>;
  ownAddresses(): string[];
  panelPort(): Promise<number | undefined>;
}

/** Gives the only addresses that may be dialled, or throws a Refusal. */
export async function judge(target: Target, around: Surroundings): Promise<string[]> {
  const { host, port } = target;
  const rules = await around.rules();
  if (!rules) throw new Refusal("config");
  const mayBePrivate = isListed(rules.allowPrivate ?? [], target);

  async function permitted(addresses: string[]): Promise<string[]> {
    const own = around.ownAddresses();
    const open = addresses.filter((address) => !whyNotPublic(address, own));
    if (open.length === addresses.length) return open;
    const isPanels = port === await around.panelPort();
    if (mayBePrivate && !isPanels) return addresses;
    if (open.length === 0) throw new Refusal(mayBePrivate ? "panel" : "private");
    return open;
  }

  // What needs no look-up is judged first, so that nobody is asked about a host that would be refused anyway.
  const known = isAddress(host) ? [host] : THIS_MACHINE.test(host) ? ["127.0.0.1", "::1"] : undefined;
  const settled = known && await permitted(known);
  if (!mayBePrivate && !isListed(rules.allow ?? [], target)) {
    const refusal = rules.listedOnly ? "unlisted" : await around.consent?.refusalOf(host);
    if (refusal) throw new Refusal(refusal);
  }
  if (settled) return settled;
  // Only now, because a look-up carries the name to whoever runs its domain.
  const found = await around.resolve(host).catch(() => []);
  if (found.length === 0) throw new Refusal("unresolved");
  return await permitted(found);
}
