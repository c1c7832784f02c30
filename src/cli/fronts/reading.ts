// The commands that put a question to the reader.
import { enter } from "../enter.ts";

await enter({
  history: () => import("../history.ts"),
  export: () => import("../export.ts"),
  costs: () => import("../costs.ts"),
  audit: () => import("../audit.ts"),
  journal: () => import("../journal.ts"),
});
