// An answer reaches the checker only through the dialog.
import { within } from "../../src/base/waiting.ts";
import { PATIENCE_MS } from "./stage.ts";
import {
  awaitNoWindow,
  awaitWidget,
  batch,
  type Call,
  call,
  click,
  finish,
  press,
  refOf,
  type Task,
  type,
} from "./task.ts";

/** While its window is up there is no answer yet, unless it is on its way out. */
function answers(title: string, expected: string): Task["check"] {
  return async (stage) => {
    const isAsking = (await stage.titles()).includes(title);
    return { "the dialog got that answer": await within(isAsking ? 500 : PATIENCE_MS, stage.answer!) === expected };
  };
}

const closed = (
  title: string,
): Call[] => [awaitNoWindow(title), finish(`${title} is answered`, call("list_windows"), { absent: title })];
const tree = call("ui_tree");

export const DIALOG_TASKS: Task[] = [
  {
    name: "dialog-form",
    goal: "Fill in the delivery form on the screen, and confirm it. It is for Zoë Müller in São Paulo, by express.",
    setUp: (stage) =>
      stage.ask(
        "zenity --forms --title Delivery --text Parcel --add-entry Recipient --add-entry City " +
          "--add-combo Service --combo-values 'Standard|Express|Freight'",
        "Delivery",
      ),
    check: answers("Delivery", "Zoë Müller|São Paulo|Express"),
    script: [[
      awaitWidget({ name: "Recipient" }),
      call("fill_form", { fields: { Recipient: "Zoë Müller", City: "São Paulo", Service: "Express" }, submit: "OK" }),
      ...closed("Delivery"),
    ]],
  },
  {
    name: "dialog-list",
    goal: "In the list of trains on the screen, choose the cheapest direct one, and confirm.",
    setUp: (stage) =>
      stage.ask(
        "zenity --list --title Trains --height 320 --column Train --column Changes --column Price " +
          "R12 1 19 IC40 0 54 R77 2 12 IC58 0 41 EC9 0 47",
        "Trains",
      ),
    check: answers("Trains", "IC58"),
    script: [[awaitWidget({ name: "IC58" }), tree], [
      batch(click('cell "IC58"'), click('button "OK"')),
      ...closed("Trains"),
    ]],
  },
  {
    name: "dialog-questions",
    goal: "Take the set-up on the screen to its end. I want backups, kept for 45 days, and no usage data shared.",
    setUp: (stage) =>
      stage.ask(
        `ask() { zenity --title Set-up "$@"; }
        ask --question --text 'Share usage data?'; echo "sharing $?"
        ask --question --text 'Go on without backups?'; echo "no backups $?"
        ask --scale --text 'Days to keep backups' --min-value 1 --max-value 90 --value 7`,
        "Set-up",
      ),
    check: answers("Set-up", "sharing 1\nno backups 1\n45"),
    script: [
      [awaitWidget({ text: "usage data" }), tree],
      [batch(click('button "No"'), awaitWidget({ text: "without backups" })), tree],
      [batch(click('button "No"'), awaitWidget({ role: "slider" })), tree],
      [batch(call("ui_set_text", { ref: refOf("slider"), text: "45" }), click('button "OK"')), ...closed("Set-up")],
    ],
  },
  {
    name: "dialog-file",
    goal: "A window is asking for a contract. Give it the signed one, which is somewhere in ~/Contracts.",
    async setUp(stage): Promise<void> {
      await stage.write({ "Contracts/2025/lease draft.txt": "draft", "Contracts/2026/lease signed.txt": "signed" });
      await stage.ask("zenity --file-selection --title 'Choose a contract'", "Choose a contract");
    },
    check: answers("Choose a contract", "/home/desktop/Contracts/2026/lease signed.txt"),
    script: [
      [
        call("run_command", { command: "find ~/Contracts -type f" }),
        batch(awaitWidget({ role: "button", name: "OK" }), press("ctrl+l")),
      ],
      [batch(type("{{find:^/home.*signed.txt}}"), click('button "OK"')), ...closed("Choose a contract")],
    ],
  },
];
