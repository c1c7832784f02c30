import * as z from "zod/mini";
import policy from "../../../policy/delegation.json" with { type: "json" };
import type { Compartment } from "../../base/compartment.ts";
import { reasonOf } from "../../base/failure.ts";
import { t } from "../../base/language.ts";
import { narrate } from "../../base/output.ts";
import type { Confirm } from "../../guard/guard.ts";
import { askFetcher } from "./fetching.ts";
import { hasPinned, installPinned } from "./pinned.ts";
import { readVariables } from "./variables.ts";

/** How the owner's npm finds its registry. No key is among them. */
const NPM_VARIABLES = [
  ...["PATH", "HOME", "TMPDIR", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "NODE_EXTRA_CA_CERTS"],
  ...["npm_config_registry", "NPM_CONFIG_REGISTRY"],
];

/** For `pair`: asks whether to fetch the pinned adapter, unless it is there. A failure does not undo the pairing. */
export async function offerPinnedAdapter(home: string, compartment: Compartment, confirm: Confirm): Promise<void> {
  if (hasPinned(home)) return;
  if (await confirm(t("delegation.offer", policy.pinned)) !== "yes") {
    return narrate(t("delegation.notFetched", policy.pinned));
  }
  narrate(t("delegation.fetching", policy.pinned));
  try {
    const env = await readVariables(compartment, NPM_VARIABLES);
    const lockfile = z.string().parse(await askFetcher(compartment, { want: "lockfile" }));
    await installPinned(home, { argv: compartment.program("npm"), env }, compartment.program("/bin/sh"), lockfile);
    narrate(t("delegation.fetched"));
  } catch (error) {
    narrate(t("delegation.fetchFailed", { reason: reasonOf(error) }), "yellow");
  }
}
