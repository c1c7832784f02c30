// What every mock of a model's API shares: a loopback server that plays a list of steps.

export const KEY = "made-up-key-0123456789";

/** Sends `text` a few bytes at a time, so that events and characters are cut in two. `hang` never ends it. */
export function streamed(text, { hang = false, type = "text/event-stream" } = {}) {
  const bytes = new TextEncoder().encode(text);
  const body = new ReadableStream({
    start(controller) {
      for (let at = 0; at < bytes.length; at += 37) controller.enqueue(bytes.slice(at, at + 37));
      if (!hang) controller.close();
    },
  });
  return new Response(body, { headers: { "content-type": type } });
}

export class FakeModel {
  /** The bodies of the requests that were accepted. */
  requests = [];
  /** Why each of the others was refused. */
  refusals = [];
  headers = [];
  /** The accepted requests, byte for byte. */
  raw = [];
  #stop = new AbortController();

  /** A step is a final text, a list of calls, a whole reply, or a function from the request to any of those or a Response. */
  constructor(scratch, steps) {
    this.steps = steps;
    const options = { hostname: "127.0.0.1", port: 0, signal: this.#stop.signal, onListen() {} };
    this.server = Deno.serve(options, (request) => this.handle(request));
    this.url = `http://127.0.0.1:${this.server.addr.port}`;
    scratch.use(this);
  }

  /** The last step repeats. */
  async play(body, request, render, raw) {
    this.raw.push(raw);
    this.headers.push(request.headers);
    const step = this.steps[Math.min(this.requests.push(body), this.steps.length) - 1];
    const reply = typeof step === "function" ? await step(body) : step;
    if (reply instanceof Response) return reply;
    return render(typeof reply === "string" ? { text: reply } : Array.isArray(reply) ? { calls: reply } : reply);
  }

  async [Symbol.asyncDispose]() {
    this.#stop.abort();
    await this.server.finished;
  }
}
