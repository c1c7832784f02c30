import type { Task } from "./task.ts";
export const DIALOG_TASKS: Task[] = [];
