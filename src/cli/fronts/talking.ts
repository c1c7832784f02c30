// The faces that hold a conversation.
import { enter } from "../enter.ts";

await enter({
  session: () => import("../session.ts"),
  serve: () => import("../serve.ts"),
});
