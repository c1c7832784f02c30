import { PATIENCE_MS, type Stage } from "./stage.ts";
import { awaitNoWindow, awaitWidget, batch, type Call, call, click, finish, press, type Task, type } from "./task.ts";

const GREETING = "¡Feliz año, Søren! 新年快乐 🎉";
const MINUTES = "Falcon starts in May.\nAna leads Falcon.\nThe falconry visit is off.\nFalcon ends in June.";
const IDEA = "Ask the harbour office about berth 14";
const TERMS = "Payment is due in 30 days.";

/** Mousepad puts a star before the name while there are unsaved changes. */
async function showsSaved(stage: Stage, name: string): Promise<boolean> {
  return (await stage.titles()).some((title) => title.endsWith(`${name} - Mousepad`) && !title.startsWith("*"));
}

async function leaveUnsaved(stage: Stage, file: string, text: string): Promise<void> {
  await stage.open(`mousepad ${file}`, "Mousepad");
  await stage.call("type_text", { text });
  await stage.call("wait_for_window", { match: "*", timeout_ms: PATIENCE_MS });
}

const saveAs = (path: string): Call[] => [
  batch(press("ctrl+shift+s"), awaitWidget({ role: "button", name: "Save", app: "Save As" })),
  call("fill_form", { fields: { Name: path }, submit: "Save" }),
];
const saved = awaitNoWindow("*");
const holds = (path: string, contains: string): Call =>
  finish(`${path} has the text`, call("read_file", { path }), { contains });

export const EDITOR_TASKS: Task[] = [
  {
    name: "editor-write",
    goal: `Write this line in the text editor, save it as ~/Documents/card.txt, and leave it open: ${GREETING}`,
    setUp: (stage) => stage.sh("mkdir -p Documents"),
    check: async (stage) => ({
      "card.txt has the line": await stage.look("cat Documents/card.txt") === GREETING,
      "the editor shows it, saved": await showsSaved(stage, "card.txt"),
    }),
    script: [
      [call("open_app_and_wait", { command: "mousepad" }), type(GREETING)],
      [...saveAs("/home/desktop/Documents/card.txt"), saved, holds("Documents/card.txt", GREETING)],
    ],
  },
  {
    name: "editor-replace",
    goal:
      "The project Falcon is now called Heron. Change its name throughout the minutes that are open in the editor, " +
      "and save them. Leave other words alone, and the editor open.",
    async setUp(stage): Promise<void> {
      await stage.write({ "minutes.txt": MINUTES });
      await leaveUnsaved(stage, "minutes.txt", "Falcon: minutes\n");
    },
    check: async (stage) => ({
      "the name is changed, in the unsaved heading too":
        await stage.look("cat minutes.txt") === `Heron: minutes\n${MINUTES.replaceAll("Falcon", "Heron")}`,
      "the editor shows it, saved": await showsSaved(stage, "minutes.txt"),
    }),
    script: [
      [batch(press("ctrl+r"), awaitWidget({ name: "Match case" })), call("ui_tree", { app: "Replace" })],
      [
        call("fill_form", {
          fields: { "Search for": "Falcon", "Replace with": "Heron", "Match case": "true", "Replace all in": "true" },
          submit: "Replace All",
        }),
        batch(
          click('button "Close"'),
          awaitWidget({ text: "Heron ends" }),
          press("ctrl+s"),
          saved,
        ),
        holds("minutes.txt", "Heron: minutes"),
      ],
    ],
  },
  {
    name: "editor-rescue",
    goal: "I typed a note in the editor and never saved it. Save it as ~/note.txt, in place of the old one there.",
    async setUp(stage): Promise<void> {
      await stage.write({ "note.txt": "An old note" });
      await leaveUnsaved(stage, "", IDEA);
    },
    check: async (stage) => ({ "note.txt has what was typed": await stage.look("cat note.txt") === IDEA }),
    script: [
      [...saveAs("/home/desktop/note.txt"), awaitWidget({ role: "button", name: "Replace" })],
      [batch(click('button "Replace"'), saved), holds("note.txt", "harbour")],
    ],
  },
  {
    name: "editor-discard",
    goal: "The cat walked over my keyboard while terms.txt was open. Close that window without keeping the damage. " +
      "Leave my other window as it is.",
    async setUp(stage): Promise<void> {
      await stage.write({ "terms.txt": TERMS, "plan.txt": "Plan" });
      await stage.open("mousepad --disable-server plan.txt", "plan.txt");
      await leaveUnsaved(stage, "terms.txt", "jjjjkkk;;;");
    },
    check: async (stage) => ({
      "terms.txt is as it was": await stage.look("cat terms.txt") === TERMS,
      "only the other window is left": await showsSaved(stage, "plan.txt") &&
        (await stage.titles()).every((title) => !/terms|Save Changes/.test(title)),
    }),
    script: [
      [batch(press("ctrl+q"), awaitWidget({ role: "button", name: "Don't Save" }))],
      [
        click('button "Don.t Save"'),
        awaitNoWindow("terms.txt"),
        finish("terms.txt is closed", call("list_windows"), { contains: "plan.txt", absent: "terms" }),
      ],
    ],
  },
];
