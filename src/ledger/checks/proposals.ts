// The checks that a project's own files suggest.
import { parse } from "jsonc-parser";
import policy from "../../../policy/checks.json" with { type: "json" };
import { t } from "../../base/language.ts";
import { settingsText } from "../../guard/git_view.ts";
import { kindOf } from "../../guard/roots.ts";
import type { Criterion } from "../criterion.ts";

type Proposal = typeof policy.proposals.checks[number];

/** What `npm init` writes, and which always fails. */
const NO_TESTS = "no test specified";

export function proposedChecks(root: string): Criterion[] {
  const fitting = policy.proposals.checks.filter((proposal) =>
    (!proposal.with || kindOf(`${root}/${proposal.with}`)) &&
    proposal.files.some((name) => fits(proposal, `${root}/${name}`))
  );
  const chosen = [...Map.groupBy(fitting, ({ id }) => id).values()].map(([first]) => first!);
  return chosen.map(({ id, argv }) => ({
    id: chosen.length === 1 ? "tests" : `tests-${id}`,
    text: t("init.suitePasses"),
    check: { argv },
  }));
}

function fits({ section, holds = "" }: Proposal, path: string): boolean {
  if (!kindOf(path)) return false;
  const text = settingsText(path);
  if (!section) return new RegExp(holds, "m").test(text);
  const script: unknown = parse(text)?.[section]?.test;
  return Boolean(script) && !JSON.stringify(script).includes(NO_TESTS);
}
