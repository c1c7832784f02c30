import type { Task } from "./task.ts";
export const EDITOR_TASKS: Task[] = [];
