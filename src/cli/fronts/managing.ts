// The commands that set up, inspect and serve.
import { enter } from "../enter.ts";

await enter({
  desktop: () => import("../desktop.ts"),
  doctor: () => import("../doctor.ts"),
  providers: () => import("../providers.ts"),
  tools: () => import("../tools.ts"),
  roles: () => import("../roles.ts"),
  skills: () => import("../skills.ts"),
  "skills-dump": () => import("../skills_dump.ts"),
  memory: () => import("../memory.ts"),
  import: () => import("../import.ts"),
  probe: () => import("../probe.ts"),
  pair: () => import("../pair.ts"),
  up: () => import("../up.ts"),
  status: () => import("../status.ts"),
  logout: () => import("../logout.ts"),
  hub: () => import("../hub.ts"),
  completions: () => import("../completions.ts"),
  help: () => import("../help.ts"),
  version: () => import("../version.ts"),
  steward: () => import("../steward.ts"),
});
