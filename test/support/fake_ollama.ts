// Behaves as a real Ollama server was seen to. test/peers runs the real one.
import { FakeModel, KEY, streamed } from "./fake_model.ts";

const line = (value) => `${JSON.stringify(value)}\n`;

export class FakeOllama extends FakeModel {
  models = { "local:8b": { capabilities: ["completion", "tools"] } };
  flags = ["--provider", "ollama", "--model", "local:8b"];
  env = { OLLAMA_HOST: this.url.replace("http://", "") };
  needsKey = false;
  window = Infinity;

  error(status, error, { headers } = {}) {
    return Response.json({ error }, { status, headers });
  }

  errorEvent(error) {
    return line({ error });
  }

  async handle(request) {
    const path = new URL(request.url).pathname;
    const raw = await request.text();
    const refuse = (status, error) => {
      this.refusals.push(error);
      return this.error(status, error);
    };
    const given = request.headers.get("authorization");
    if (path === "/api/tags") return Response.json({ models: Object.keys(this.models).map((name) => ({ name })) });
    if (this.needsKey && given !== `Bearer ${KEY}` && path !== "/api/show") {
      return refuse(401, `unauthorized: ${given}`);
    }
    if (path === "/api/me") return Response.json({});
    const body = JSON.parse(raw);
    const model = this.models[body.model];
    if (!model) return refuse(404, `model '${body.model}' not found`);
    if (path === "/api/show") return Response.json(model);
    if (path !== "/api/chat") return refuse(404, "not found");
    if (body.tools?.length && !model.capabilities.includes("tools")) return refuse(400, "does not support tools");
    if (
      body.messages.some(({ tool_calls = [] }) =>
        tool_calls.some((call) => typeof call.function.arguments === "string")
      )
    ) {
      return refuse(400, "Value looks like object, but can't find closing '}' symbol");
    }
    if (body.truncate === false && tokensOf(body) > Math.min(this.window, body.options?.num_ctx ?? 4096)) {
      return refuse(400, "the input length exceeds the context length");
    }
    const render = (reply) => streamed(this.events(body, reply).join(""), { type: "application/x-ndjson" });
    return await this.play(body, request, render, raw);
  }

  /** Drops a call to an undeclared tool, and gives every call the same id. */
  events(body, { text = "", calls = [], thinking, isCut, usage }) {
    const declared = calls.filter(({ name }) => body.tools.some((tool) => tool.function.name === name));
    const prompt = usage ? usage.input + usage.cacheRead + usage.cacheWrite : tokensOf(body);
    return [
      line({ message: { content: "", thinking }, done: false }),
      ...declared.map((call) =>
        line({ message: { content: "", tool_calls: [{ id: "call:0", function: call }] }, done: false })
      ),
      line({ message: { content: text }, done: false }),
      line({
        message: { content: "" },
        done: true,
        done_reason: isCut ? "length" : "stop",
        prompt_eval_count: prompt,
        eval_count: usage?.output ?? 5,
      }),
    ];
  }
}

export class FakeOllamaCloud extends FakeOllama {
  models = { "gpt-oss:120b": { capabilities: ["completion", "tools", "vision"] } };
  flags = ["--provider", "ollama-cloud"];
  env = { OLLAMA_CLOUD_BASE_URL: this.url, OLLAMA_API_KEY: KEY };
  needsKey = true;
}

function tokensOf(body) {
  return Math.ceil(JSON.stringify(body, (key, value) => key === "images" ? [] : value).length / 4);
}
