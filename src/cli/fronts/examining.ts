// The commands that put a question to an inspector or a prober.
import { enter } from "../enter.ts";

await enter({
  doctor: () => import("../doctor.ts"),
  providers: () => import("../providers.ts"),
  tools: () => import("../tools.ts"),
  skills: () => import("../skills.ts"),
});
