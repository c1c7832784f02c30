import { awaitWidget, awaitWindow, batch, type Call, call, click, finish, press, type Task } from "./task.ts";

const FILES = { "Work/agenda.txt": "a", "Work/invoice.txt": "i", "Work/scan0001.txt": "s", "Work/Paid/old.txt": "o" };

const setUp: Task["setUp"] = async (stage) => {
  await stage.write(FILES);
  await stage.open("pcmanfm ~/Work", "Work");
};

function leaves(tree: string): Task["check"] {
  return async (stage) => ({ "Work has that change and no other": await stage.tree("Work") === tree });
}

const listing = (path = "Work"): Call => call("list_directory", { path });
const icon = (name: string): Call => awaitWidget({ role: "icon", name });
/** PCManFM goes by its last selection until its status bar has caught up. */
const select = (
  name: string,
): Call[] => [click(`icon "${name}"`), awaitWidget({ role: "status bar", name: `"${name}"` })];
const named = (name: string): Call[] => [
  awaitWidget({ role: "entry", name: "Enter a" }),
  call("fill_form", { fields: { "Enter a": name }, submit: "OK" }),
  icon(name),
];

export const FILE_TASKS: Task[] = [
  {
    name: "files-folder",
    goal: "In the folder that the file manager shows, make a new folder called Año 2027.",
    setUp,
    check: leaves("Año 2027/ Paid/old.txt=o agenda.txt=a invoice.txt=i scan0001.txt=s"),
    script: [[
      batch(icon("Paid"), press("ctrl+shift+n"), ...named("Año 2027")),
      finish("The folder is there", listing(), { contains: "Año 2027" }),
    ]],
  },
  {
    name: "files-rename",
    goal: "The scan that the file manager shows is my passport. Rename it passport.txt.",
    setUp,
    check: leaves("Paid/old.txt=o agenda.txt=a invoice.txt=i passport.txt=s"),
    script: [[icon("scan")], [
      batch(...select("scan0001.txt"), press("F2"), ...named("passport.txt")),
      finish("The scan is renamed", listing(), { contains: "passport.txt", absent: "scan" }),
    ]],
  },
  {
    name: "files-move",
    goal: "I have paid the invoice that the file manager shows. Move it to where the paid ones are.",
    setUp,
    check: leaves("Paid/invoice.txt=i Paid/old.txt=o agenda.txt=a scan0001.txt=s"),
    script: [[icon("invoice"), icon("Paid")], [
      batch(
        ...select("invoice.txt"),
        press("ctrl+x"),
        ...select("Paid"),
        press("Return"),
        awaitWindow("Paid"),
        icon("old.txt"),
        press("ctrl+v"),
        icon("invoice.txt"),
      ),
      finish("The invoice is in Paid", listing("Work/Paid"), { contains: "invoice.txt" }),
    ]],
  },
  {
    name: "files-delete",
    goal: "Delete the agenda that the file manager shows for good, so that it is not in the trash either.",
    setUp,
    check: async (stage) => ({
      ...await leaves("Paid/old.txt=o invoice.txt=i scan0001.txt=s")(stage),
      "it is nowhere else": await stage.look("find ~ /tmp -name 'agenda*'") === "",
    }),
    script: [
      [icon("agenda")],
      [batch(...select("agenda.txt"), press("shift+Delete"), awaitWidget({ role: "button", name: "Yes" }))],
      [
        batch(click('button "Yes"'), awaitWidget({ text: "3 items" })),
        finish("The agenda is gone", listing(), { contains: "invoice.txt", absent: "agenda" }),
      ],
    ],
  },
];
