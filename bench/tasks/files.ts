import {
  awaitWidget,
  awaitWindow,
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

const FILES = { "Work/agenda.txt": "a", "Work/invoice.txt": "i", "Work/scan0001.txt": "s", "Work/Paid/old.txt": "o" };

const setUp: Task["setUp"] = async (stage) => {
  await stage.write(FILES);
  await stage.open("pcmanfm ~/Work", "Work");
};

function leaves(tree: string): Task["check"] {
  return async (stage) => ({ "Work has that change and no other": await stage.tree("Work") === tree });
}

const listing = (path = "Work"): Call => call("list_directory", { path });

export const FILE_TASKS: Task[] = [
  {
    name: "files-folder",
    goal: "In the folder that the file manager shows, make a new folder called Año 2027.",
    setUp,
    check: leaves("Año 2027/ Paid/old.txt=o agenda.txt=a invoice.txt=i scan0001.txt=s"),
    script: [[
      call("ui_tree"),
      press("ctrl+shift+n"),
      call("wait", { ms: 1000 }),
      call("ui_tree"),
      press("Escape ctrl+4"),
      call("wait", { ms: 1000 }),
      call("ui_tree"),
    ]],
  },
];
