// Mocks of the Responses API and of Chat Completions, which refuse what the real ones refuse.
import { FakeModel, KEY, streamed } from "./fake_model.ts";

const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const halves = (text) => [text.slice(0, 3), text.slice(3)];

function toolProblem({ name, parameters }) {
  if (!/^[\w-]{1,64}$/.test(name)) return `Invalid tool name: ${name}`;
  if (parameters?.type !== "object" || parameters.anyOf || parameters.oneOf || parameters.allOf) {
    return `Invalid schema for function '${name}'`;
  }
  if (/"type":"array"/.test(JSON.stringify(parameters)) && !/"items"/.test(JSON.stringify(parameters))) {
    return "array schema missing items";
  }
}

/** Every call needs one result, and every result a call. */
function pairingProblem(calls, results, longestId) {
  if (calls.some((id) => id.length > longestId)) return "call id is too long";
  if (new Set(calls).size < calls.length) return "duplicate call id";
  if (calls.toSorted().join() !== results.toSorted().join()) return "No tool output found for function call";
}

class FakeOpenAiFormat extends FakeModel {
  window = 200_000;
  needsKey = true;

  error(status, message, { code = null, headers } = {}) {
    return Response.json({ error: { message, type: "invalid_request_error", code } }, { status, headers });
  }

  async handle(request) {
    const path = new URL(request.url).pathname;
    const raw = await request.text();
    const refuse = (status, message, code) => {
      this.refusals.push(message);
      return this.error(status, message, { code });
    };
    const given = request.headers.get("authorization");
    if (this.needsKey && given !== `Bearer ${KEY}`) return refuse(401, `Incorrect API key provided: ${given}`);
    if (path === "/v1/models" || path === "/v1/key") return Response.json({ data: [{ id: "served-model" }] });
    if (path !== this.path) return refuse(404, "Not found");
    const body = JSON.parse(raw);
    const tokens = Math.ceil(raw.replace(/base64,[^"]*/g, "").length / 4);
    if (tokens > this.window) {
      return refuse(400, `This model's maximum context length is ${this.window} tokens`, "context_length_exceeded");
    }
    const problem = ["temperature", "top_p"].find((key) => key in body) ?? this.problemWith(body);
    if (problem) return refuse(400, problem);
    return await this.play(body, request, (reply) => streamed(this.events(body, reply).join("")), raw);
  }
}

export class FakeResponses extends FakeOpenAiFormat {
  path = "/v1/responses";
  flags = ["--provider", "openai"];
  env = { OPENAI_BASE_URL: `${this.url}/v1`, OPENAI_API_KEY: KEY };
  /** The calls that came after reasoning. */
  #reasoned = new Set();

  problemWith({ input, tools, store }) {
    const ids = (wanted) => input.filter(({ type }) => type === wanted).map(({ call_id }) => call_id);
    for (const [at, item] of input.entries()) {
      if (item.type === "reasoning" && store === false && item.encrypted_content !== `sealed-${item.id}`) {
        return `Item with id '${item.id}' not found`;
      }
      if (item.type === "reasoning" && !["message", "function_call"].includes(input[at + 1]?.type)) {
        return "reasoning was provided without its required following item";
      }
      if (this.#reasoned.has(item.id) && input[at - 1].type !== "reasoning") {
        return "function_call was provided without its required reasoning item";
      }
      if (item.type === "function_call" && typeof item.arguments !== "string") return "arguments: expected a string";
      if (item.type === "thinking" || item.tool_calls) return "Invalid input item";
    }
    return tools.map(toolProblem).find(Boolean) ??
      pairingProblem(ids("function_call"), ids("function_call_output"), 64);
  }

  events(body, { text, calls = [], thinking, isCut, usage: given }) {
    const turn = this.requests.length;
    const sealed = body.include?.includes("reasoning.encrypted_content") && { encrypted_content: `sealed-rs_${turn}` };
    if (thinking !== undefined) this.#reasoned.add(`fc_${turn}_0`);
    const items = [
      ...thinking === undefined
        ? []
        : [{ type: "reasoning", id: `rs_${turn}`, summary: [{ type: "summary_text", text: thinking }], ...sealed }],
      ...calls.map(({ name, arguments: args, json = JSON.stringify(args) }, n) => (
        { type: "function_call", id: `fc_${turn}_${n}`, call_id: `call_r${turn}_${n}`, name, arguments: json }
      )),
      ...text
        ? [{
          type: "message",
          id: `msg_${turn}`,
          role: "assistant",
          phase: "final_answer",
          content: [{ type: "output_text", text }],
        }]
        : [],
    ];
    const { input = 100, cacheRead = 0, cacheWrite = 0, output = 10 } = given ?? {};
    const usage = {
      input_tokens: input + cacheRead + cacheWrite,
      output_tokens: output,
      input_tokens_details: { cached_tokens: cacheRead, cache_write_tokens: cacheWrite },
    };
    return [
      data({ type: "response.created", response: {} }),
      ...items.flatMap((item, output_index) => [
        data({
          type: "response.output_item.added",
          output_index,
          item: { ...item, arguments: "", encrypted_content: "partial" },
        }),
        ...item.type === "message" ? [data({ type: "response.output_text.delta", delta: text })] : [],
        data({ type: "response.output_item.done", output_index, item }),
      ]),
      data({ type: "response.brand_new_event" }),
      data(
        isCut
          ? { type: "response.incomplete", response: { usage, incomplete_details: { reason: "max_output_tokens" } } }
          : { type: "response.completed", response: { usage } },
      ),
    ];
  }

  errorEvent(message) {
    return data({ type: "response.failed", response: { error: { code: "server_error", message } } });
  }
}

export class FakeChat extends FakeOpenAiFormat {
  path = "/v1/chat/completions";
  flags = ["--provider", "openrouter"];
  env = { OPENROUTER_BASE_URL: `${this.url}/v1`, OPENROUTER_API_KEY: KEY };
  #reasoning = new Map();

  problemWith({ messages, tools }) {
    for (const [at, { role, content, tool_calls = [], reasoning_details }] of messages.entries()) {
      const answers = messages.slice(at + 1, at + 1 + tool_calls.length).map(({ tool_call_id }) => tool_call_id);
      if (tool_calls.some(({ id }) => !answers.includes(id))) return "tool_calls must be followed by tool messages";
      if (tool_calls.some((call) => !/^\{.*\}$/s.test(call.function.arguments))) {
        return "arguments must be a JSON object";
      }
      if (role === "tool" && typeof content !== "string") return "tool content must be text";
      if (role === "assistant" && !content && tool_calls.length === 0) return "an assistant message must not be empty";
      const sent = this.#reasoning.get(tool_calls[0]?.id);
      if (sent && JSON.stringify(reasoning_details) !== sent) return "Invalid signature in thinking block";
    }
    const ids = messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
    const results = messages.flatMap(({ tool_call_id }) => tool_call_id ?? []);
    return tools.map((tool) => toolProblem(tool.function)).find(Boolean) ?? pairingProblem(ids, results, 40);
  }

  /** Says `stop` after calls, as some backends do. */
  events(_body, { text, calls = [], thinking, isCut, usage: given, cost }) {
    const idOf = (n) => `call_c${this.requests.length}_${n}`;
    const chunk = (delta, finish_reason = null) => data({ choices: [{ index: 0, delta, finish_reason }] });
    const detail = (rest) => ({ type: "reasoning.text", index: 0, ...rest });
    if (thinking !== undefined) {
      this.#reasoning.set(idOf(0), JSON.stringify([detail({ text: thinking, signature: "signed" })]));
    }
    const { input = 100, cacheRead = 0, cacheWrite = 0, output = 10 } = given ?? {};
    const usage = {
      prompt_tokens: input + cacheRead + cacheWrite,
      completion_tokens: output,
      prompt_tokens_details: { cached_tokens: cacheRead, cache_write_tokens: cacheWrite },
      cost,
    };
    return [
      ": PROCESSING\n\n",
      ...thinking === undefined ? [] : [
        ...halves(thinking).map((piece) => chunk({ reasoning: piece, reasoning_details: [detail({ text: piece })] })),
        chunk({ reasoning_details: [detail({ signature: "signed" })] }),
      ],
      chunk({ role: "assistant", content: text ?? null }),
      ...calls.flatMap(({ name, arguments: args, json = JSON.stringify(args) }, index) => [
        chunk({ tool_calls: [{ index, id: idOf(index), type: "function", function: { name, arguments: "" } }] }),
        ...halves(json).map((piece) => chunk({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]),
      chunk({}, isCut ? "length" : "stop") + data({ choices: [], usage }) + "data: [DONE]\n\n",
    ];
  }

  errorEvent(message) {
    return data({ error: { code: 502, message }, choices: [{ delta: {}, finish_reason: "error" }] });
  }
}

export class FakeCompatible extends FakeChat {
  flags = ["--provider", "openai-compatible"];
  env = { OPENAI_BASE_URL: `${this.url}/v1`, OPENAI_API_KEY: KEY };
}
