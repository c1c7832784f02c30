import { problemWith, signatureAfter } from "./anthropic_rules.ts";
import { FakeModel, KEY, streamed } from "./fake_model.ts";

export const sse = (type, rest = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...rest })}\n\n`;

export function apiError(status, type, message, headers = {}) {
  return Response.json({ type: "error", error: { type, message } }, { status, headers });
}

export class FakeAnthropic extends FakeModel {
  window = 200_000;
  maxBytes = 32 << 20;
  flags = ["--provider", "anthropic"];
  env = { ANTHROPIC_BASE_URL: this.url, ANTHROPIC_API_KEY: KEY };
  /** The calls that came with a thinking block. */
  thought = new Set();

  async handle(request) {
    const raw = await request.text();
    const refuse = (status, type, message) => {
      this.refusals.push(message);
      return apiError(status, type, message);
    };
    if (new URL(request.url).pathname !== "/v1/messages") return refuse(404, "not_found_error", "Not found");
    const key = request.headers.get("x-api-key");
    if (key !== KEY) return refuse(401, "authentication_error", `invalid x-api-key ${key}`);
    if (raw.length > this.maxBytes) return refuse(413, "request_too_large", "Request exceeds the maximum size");
    const body = JSON.parse(raw);
    const problem = problemWith(body, request.headers, this);
    if (problem) return refuse(400, "invalid_request_error", problem);
    return await this.play(body, request, (reply) => streamed(this.events(body, reply).join("")), raw);
  }

  error(status, message, { headers } = {}) {
    return apiError(status, "api_error", message, headers);
  }

  errorEvent(message) {
    return sse("error", { error: { type: "overloaded_error", message } });
  }

  /** `reported` is usage in the API's own words. */
  events(body, { text, calls = [], thinking, isCut, stop = isCut && "max_tokens", usage: given, reported }) {
    const { input = 100, cacheRead = 0, cacheWrite = 0, output = 10 } = given ?? {};
    const usage = reported ??
      {
        input_tokens: input,
        output_tokens: output,
        cache_read_input_tokens: cacheRead,
        cache_creation_input_tokens: cacheWrite,
      };
    const signature = signatureAfter(body, body.messages);
    const blocks = [
      ...thinking === undefined ? [] : [[
        { type: "thinking", thinking: "", signature: "" },
        { type: "thinking_delta", thinking },
        { type: "signature_delta", signature },
      ]],
      ...text === undefined ? [] : [[{ type: "text", text: "" }, { type: "text_delta", text }]],
      ...calls.map(({ name, arguments: input, json = JSON.stringify(input) }, index) => {
        const id = `toolu_${this.requests.length}_${index}`;
        if (thinking !== undefined) this.thought.add(id);
        const pieces = [json.slice(0, 3), json.slice(3)].map((partial_json) => ({
          type: "input_json_delta",
          partial_json,
        }));
        return [{ type: "tool_use", id, name, input: {} }, ...pieces];
      }),
    ];
    return [
      sse("message_start", { message: { role: "assistant", content: [], usage: { ...usage, output_tokens: 1 } } }),
      sse("ping"),
      ...blocks.flatMap(([content_block, ...deltas], index) => [
        sse("content_block_start", { index, content_block }),
        ...deltas.map((delta) => sse("content_block_delta", { index, delta })),
        sse("content_block_stop", { index }),
      ]),
      sse("message_delta", {
        delta: { stop_reason: stop || (calls.length > 0 ? "tool_use" : "end_turn") },
        usage: { input_tokens: null, output_tokens: usage.output_tokens },
      }),
      sse("message_stop"),
    ];
  }
}
