// The commands that run the agent.
import { enter } from "../enter.ts";

await enter({
  run: () => import("../run.ts"),
});
