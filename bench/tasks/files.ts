import type { Task } from "./task.ts";
export const FILE_TASKS: Task[] = [];
