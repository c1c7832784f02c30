// Checks of what `init` and `hook install` set up. Neither is needed to run the agent, so absence is no fault.
import { t } from "../../base/language.ts";
import { kindOf } from "../../guard/roots.ts";
import { installedHooks } from "../../ledger/hooks/install/places.ts";
import { proveOperator, tokenPath } from "../../ledger/operator.ts";
import { findProject, type Project } from "../../ledger/project.ts";
import { differences, differenceText, pinnedPolicy, policyInProject, policyPath } from "../../ledger/project_policy.ts";
import { attempt, type Check, check, failedCheck } from "./check.ts";

export async function checkLedger(home: string): Promise<Check[]> {
  const token = kindOf(tokenPath(home))
    ? await attempt("token", () => proveOperator(home))
    : check("token", "skip", t("doctor.noToken"));
  try {
    const project = await findProject(Deno.cwd(), home);
    return [token, checkPin(project), ...checkHooks(project)];
  } catch (error) {
    return [token, failedCheck("pin", error)];
  }
}

function checkPin(project: Project): Check {
  try {
    const [pinned, inFile, path] = [pinnedPolicy(project), policyInProject(project), policyPath(project)];
    if (!pinned) return check("pin", inFile ? "warn" : "skip", t("doctor.noPin", { root: project.root }));
    if (!inFile) return check("pin", "warn", t("doctor.pinOnly", { path }));
    const changes = differences(pinned, inFile).map(differenceText).join(", ");
    return changes
      ? check("pin", "warn", t("doctor.pinDiffers", { path, changes }))
      : check("pin", "ok", pinned.checks.map(({ id }) => id).join(", "));
  } catch (error) {
    return failedCheck("pin", error);
  }
}

function checkHooks({ root }: Project): Check[] {
  const installed = installedHooks(root);
  if (installed.length === 0) return [check("hooks", "skip", t("doctor.noHooks"))];
  return installed.map(({ host, path, isSound }) => check("hooks", isSound ? "ok" : "fail", `${host}, ${path}`));
}
