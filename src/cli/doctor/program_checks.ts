// The programs that the built-in desktop can do without, at the cost of some tools or comforts.
import { lastNameOf } from "../../base/files.ts";
import { t } from "../../base/language.ts";
import type { Need } from "../../desktop/needs.ts";
import { COMFORTS, meet, NEEDS, type Requirement } from "../../desktop/system/installed.ts";
import { type Check, check } from "./check.ts";

/** The catalogue is too big to load for this. A test holds the two together. */
const TOOLS: Record<Need, string> = {
  accessibility: "ui_tree ui_find ui_at_point ui_click ui_set_text ui_get_text ui_focus ui_wait_for ui_diff fill_form",
  browser:
    "browser_open browser_goto browser_tabs browser_text browser_click browser_type browser_wait_for browser_eval",
  ocr: "read_screen_text find_text",
  recording: "start_recording stop_recording get_recording_status list_recordings",
};

export function checkDesktopPrograms(): Check[] {
  if (Deno.build.os !== "linux") return [];
  const needs = (Object.keys(NEEDS) as Need[]).map((need) =>
    look(NEEDS[need], t(`doctor.without.${need}`, { tools: TOOLS[need].replaceAll(" ", ", ") }))
  );
  const comforts = (Object.keys(COMFORTS) as (keyof typeof COMFORTS)[]).map((comfort) =>
    look(COMFORTS[comfort], t(`doctor.without.${comfort}`))
  );
  const [found, missing] = [true, false].map((isOk) =>
    [...needs, ...comforts].filter(({ state }) => isOk === (state === "ok"))
  );
  return [
    ...found!.length > 0 ? [check("programs", "ok", found!.map(({ detail }) => detail).join(", "))] : [],
    ...missing!,
  ];
}

function look(requirement: Requirement, loss: string): Check {
  const path = meet(requirement);
  if (path) return check("programs", "ok", lastNameOf(path));
  const { programs: [first], helper, packages } = requirement;
  const program = helper && !meet({ programs: [helper], packages }) ? helper : lastNameOf(first!);
  return {
    ...check("programs", "warn", `${t("doctor.programMissing", { program })} ${loss}`),
    mend: t("doctor.programs.mend", { packages: packages.join(" ") }),
  };
}
