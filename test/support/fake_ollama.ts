// Behaves as a real Ollama server was seen to. test/peers runs the real one.
import { FakeModel, streamed } from "./fake_model.ts";

export class FakeOllama extends FakeModel {
  models = { "local:8b": { capabilities: ["completion", "tools"] } };
  flags = ["--provider", "ollama", "--model", "local:8b"];
  env = { OLLAMA_HOST: this.url.replace("http://", "") };

  async handle(request) {
    const path = new URL(request.url).pathname;
    const refuse = (status, error) => {
      this.refusals.push(error);
      return Response.json({ error }, { status });
    };
    if (path === "/api/tags") return Response.json({ models: Object.keys(this.models).map((name) => ({ name })) });
    const body = await request.json();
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
    const tokens = Math.ceil(JSON.stringify(body, (key, value) => key === "images" ? [] : value).length / 4);
    if (body.truncate === false && tokens > (body.options?.num_ctx ?? 4096)) {
      return refuse(400, "the input length exceeds the context length");
    }
    return await this.play(body, request, ({ text = "", calls = [], stop = "stop" }) => {
      const declared = calls.filter(({ name }) => body.tools.some((tool) => tool.function.name === name));
      const lines = [
        ...declared.map((call) => ({ message: { content: "", tool_calls: [{ function: call }] }, done: false })),
        { message: { content: text }, done: false },
        { message: { content: "" }, done: true, done_reason: stop, prompt_eval_count: tokens, eval_count: 5 },
      ];
      return streamed(lines.map((line) => `${JSON.stringify(line)}\n`).join(""), { type: "application/x-ndjson" });
    });
  }
}
