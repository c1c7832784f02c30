// The commands that set up and serve.
import { enter } from "../enter.ts";

await enter({
  desktop: () => import("../desktop.ts"),
  roles: () => import("../roles.ts"),
  "skills-dump": () => import("../skills_dump.ts"),
  memory: () => import("../memory.ts"),
  import: () => import("../import.ts"),
  probe: () => import("../probe.ts"),
  pair: () => import("../pair.ts"),
  up: () => import("../up.ts"),
  status: () => import("../status.ts"),
  logout: () => import("../logout.ts"),
  hub: () => import("../hub.ts"),
  steward: () => import("../steward.ts"),
});
