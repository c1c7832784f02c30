// The ledger's commands.
import { enter } from "../enter.ts";

await enter({
  init: () => import("../init.ts"),
  assess: () => import("../operation.ts").then(({ mainOf }) => ({ main: mainOf("assess") })),
  checkpoint: () => import("../operation.ts").then(({ mainOf }) => ({ main: mainOf("checkpoint") })),
  verify: () => import("../verify.ts"),
  close: () => import("../operation.ts").then(({ mainOf }) => ({ main: mainOf("close") })),
  ledger: () => import("../ledger.ts"),
  docs: () => import("../docs.ts"),
  receipt: () => import("../receipt.ts"),
  hook: () => import("../hook.ts"),
});
