// The commands that describe Warrant itself.
import { enter } from "../enter.ts";

await enter({
  completions: () => import("../completions.ts"),
  help: () => import("../help.ts"),
  version: () => import("../version.ts"),
});
