import type { Config } from "../../base/config.ts";
import { t } from "../../base/language.ts";
import { storedPairing } from "../../controller/pairing.ts";
import { controllerSettings } from "../../controller/settings.ts";
import { isUp } from "../../controller/up_lock.ts";
import { CommandLine } from "../flags.ts";
import { withFlags } from "../machine_settings.ts";
import { type Check, check, failedCheck } from "./check.ts";

/** Whether `up` would start. It does not dial, since a second link could push out the one that is running. */
export function checkPairing(config: Config, home: string): Check {
  try {
    const stored = controllerSettings(config, home);
    const pairing = storedPairing(home, stored);
    if (!pairing) return check("pairing", "skip", t("doctor.notPaired"));
    const { tier } = withFlags(stored, new CommandLine([]), home);
    const values = { endpoint: pairing.server.endpoint, tier };
    return check("pairing", "ok", t(isUp(home) ? "doctor.pairedAndUp" : "doctor.pairedAndDown", values));
  } catch (error) {
    return failedCheck("pairing", error);
  }
}
