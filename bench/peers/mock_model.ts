// A model that never waits: it calls list_windows a number of times, and then answers.

export const FINAL = "Sixteen windows are open.";
/** Small and constant, so that no contender compacts. */
const USAGE = { input_tokens: 1000, output_tokens: 10 };

export interface Exchange {
  arrived: number;
  answered: number;
  body: string;
}

interface Offered {
  name: string;
  namespace?: string;
  tools?: Offered[];
}

const event = (type: string, rest: object = {}): string =>
  `event: ${type}\ndata: ${JSON.stringify({ type, ...rest })}\n\n`;

export function messages(call: Offered | undefined, id: number, model: string, usage = USAGE): string {
  const [content_block, delta] = call
    ? [{ type: "tool_use", id: `toolu_${id}`, name: call.name, input: {} }, {
      type: "input_json_delta",
      partial_json: "{}",
    }]
    : [{ type: "text", text: "" }, { type: "text_delta", text: FINAL }];
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage };
  return event("message_start", { message }) + event("content_block_start", { index: 0, content_block }) +
    event("content_block_delta", { index: 0, delta }) + event("content_block_stop", { index: 0 }) +
    event("message_delta", { delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage }) +
    event("message_stop");
}

function responses(call: Offered | undefined, id: number, model: string): string {
  const item = call
    ? { type: "function_call", id: `fc_${id}`, call_id: `call_${id}`, ...call, arguments: "{}" }
    : { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text: FINAL }] };
  const response = { id: `resp_${id}`, object: "response", model };
  return event("response.created", { response }) + event("response.output_item.done", { output_index: 0, item }) +
    event("response.completed", { response: { ...response, output: [item], usage: { ...USAGE, total_tokens: 1010 } } });
}

/** `beforeFinal` runs when the last request has arrived, while the contender is still alive. */
export function startModel(
  turns: number,
  beforeFinal: () => void,
): { url: string; exchanges: Exchange[] } & AsyncDisposable {
  const exchanges: Exchange[] = [];
  let call: Offered | undefined;
  let model = "";
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen(): void {} }, async (request) => {
    const path = new URL(request.url).pathname;
    const dialect = path.endsWith("/messages") ? messages : path.endsWith("/responses") && responses;
    if (!dialect || request.method !== "POST") return new Response(null, { status: 404 });
    const body = await request.text();
    const arrived = performance.now();
    if (!call) {
      const first: { tools: Offered[]; model: string } = JSON.parse(body);
      model = first.model;
      call = first.tools.flatMap(({ name, tools }) =>
        tools?.map((inner) => ({ name: inner.name, namespace: name })) ?? [{ name }]
      )
        .find(({ name }) => name?.endsWith("list_windows"));
    }
    const isLast = exchanges.length === turns;
    if (isLast) beforeFinal();
    const stream = dialect(isLast ? undefined : call, exchanges.length, model);
    exchanges.push({ arrived, answered: performance.now(), body });
    return new Response(stream, { headers: { "content-type": "text/event-stream" } });
  });
  return { url: `http://127.0.0.1:${server.addr.port}`, exchanges, [Symbol.asyncDispose]: () => server.shutdown() };
}
