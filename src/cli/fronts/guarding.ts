// The commands that put one command to the guard.
import { useLightTimers } from "../../base/light_timers.ts";
import { enter } from "../enter.ts";

useLightTimers();
await enter({
  exec: () => import("../exec.ts"),
  policy: () => import("../policy.ts"),
});
