// SKELETON (hooks). The lean path. What it cannot answer alone it hands to the proving front, where `hook` is a command.
import { partUrl } from "../../base/self.ts";

await import(partUrl("proving").href);
