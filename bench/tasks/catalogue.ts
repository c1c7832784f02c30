import { DIALOG_TASKS } from "./dialogs.ts";
import { EDITOR_TASKS } from "./editor.ts";
import { FILE_TASKS } from "./files.ts";
import type { Task } from "./task.ts";
import { TERMINAL_TASKS } from "./terminal.ts";
import { WEB_TASKS } from "./web.ts";

export const TASKS: Task[] = [...TERMINAL_TASKS, ...EDITOR_TASKS, ...FILE_TASKS, ...DIALOG_TASKS, ...WEB_TASKS];

/** The tasks with one of these names, or of one of these groups. */
export function tasksNamed(names: string[]): Task[] {
  const fits = (task: Task, name: string): boolean => task.name === name || task.name.startsWith(`${name}-`);
  const unknown = names.find((name) => !TASKS.some((task) => fits(task, name)));
  if (unknown === undefined) return TASKS.filter((task) => names.some((name) => fits(task, name)));
  throw new Error(`There is no task "${unknown}". The tasks are: ${TASKS.map(({ name }) => name).join(", ")}`);
}
