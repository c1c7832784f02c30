// The programs that the built-in desktop can do without, at the cost of some tools or comforts.
import { lastNameOf } from "../../base/files.ts";
import { t } from "../../base/language.ts";
import type { Need } from "../../desktop/needs.ts";
import { COMFORTS, findProgram, meet, NEEDS } from "../../desktop/system/installed.ts";
import { type Check, check } from "./check.ts";

const WANTED = { ...NEEDS, ...COMFORTS };

/** Tools, with the needs of which one must be met. The catalogue is too big to load here, so a test compares them. */
const TOOLS: [Need[], string][] = [
  [["accessibility"], "ui_tree ui_find ui_at_point ui_click ui_set_text ui_get_text ui_focus ui_wait_for ui_diff"],
  [["accessibility"], "fill_form check_errors"],
  [["accessibility", "ocr"], "read_screen_text find_text"],
  [["browser"], "browser_open browser_goto browser_tabs browser_tab browser_outline browser_text browser_click"],
  [["browser"], "browser_type browser_upload browser_dialog browser_wait_for browser_downloads browser_eval"],
  [["recording"], "start_recording stop_recording get_recording_status list_recordings"],
];

type Wanted = keyof typeof WANTED;

export function checkDesktopPrograms(): Check[] {
  if (Deno.build.os !== "linux") return [];
  const paths = (Object.keys(WANTED) as Wanted[]).map((wanted) => [wanted, meet(WANTED[wanted])] as const);
  const found = paths.flatMap(([, path]) => path ? lastNameOf(path) : []);
  const missing = paths.flatMap(([wanted, path]) => path ? [] : wanted);
  return [
    ...found.length > 0 ? [check("programs", "ok", found.join(", "))] : [],
    ...missing.map((wanted) => warnOf(wanted, missing)),
  ];
}

function warnOf(wanted: Wanted, missing: Wanted[]): Check {
  const { programs, helper, packages } = WANTED[wanted];
  const program = helper && findProgram(programs) ? helper : lastNameOf(programs[0]!);
  const tools = TOOLS.filter(([needs]) =>
    needs.includes(wanted as Need) && needs.every((need) => missing.includes(need))
  )
    .flatMap(([, names]) => names.split(" ")).join(", ");
  const detail = t(`doctor.without.${wanted}`, { program }) + (tools && `\n${t("doctor.toolsLeftOut", { tools })}`);
  return { ...check("programs", "warn", detail), mend: t("doctor.programs.mend", { packages: packages.join(" ") }) };
}
