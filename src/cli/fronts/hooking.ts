// The lean path. What it cannot answer alone it hands to the proving front, where `hook` is a command.
import { Compartment } from "../../base/compartment.ts";
import { partUrl } from "../../base/self.ts";
import { HOSTS } from "../../ledger/hooks/event.ts";
import { answerHook } from "../hook_answer.ts";

/** That front ends the process itself. */
const handOver = (): Promise<never> => import(partUrl("proving").href) as Promise<never>;

const host = Deno.args.length === 2 && HOSTS.find((name) => name === Deno.args[1]);
if (!host || Deno.stdin.isTerminal()) await handOver();
else {
  new Compartment("hook");
  Deno.exit(await answerHook(host, handOver));
}
