import { JsonChannel } from "../src/base/json_channel.ts";
import { hubSocket } from "../src/base/machine_calls.ts";

export type ToolCaller = (name: string, args?: object) => Promise<unknown>;

/** Gives a function that calls one of a hub's tools, which must succeed, and parses its text. */
export async function hubCaller(home: string): Promise<ToolCaller> {
  type Answer = { id: number; result?: { isError: boolean; content: { text: string }[] } };
  const channel = new JsonChannel(await Deno.connect({ transport: "unix", path: hubSocket(home) }), 1 << 22);
  const waiting: ((answer: Answer) => void)[] = [];
  channel.receive((answer) => waiting[(answer as Answer).id]!(answer as Answer));
  return async (name, args = {}) => {
    const answer = await new Promise<Answer>((resolve) => {
      channel.send({
        jsonrpc: "2.0",
        id: waiting.push(resolve) - 1,
        method: "tools/call",
        params: { name, arguments: args },
      });
    });
    if (!answer.result || answer.result.isError) throw new Error(JSON.stringify(answer));
    return JSON.parse(answer.result.content[0]!.text);
  };
}
