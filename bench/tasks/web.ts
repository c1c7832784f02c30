import type { Task } from "./task.ts";
export const WEB_TASKS: Task[] = [];
