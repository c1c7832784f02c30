// `warrant mcp` holds both the ledger and this machine's guard, and no other command should pay for the two.
import { enter } from "../enter.ts";

await enter({ mcp: () => import("../mcp.ts") });
