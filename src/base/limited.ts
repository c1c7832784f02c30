import { failure } from "./failure.ts";

/** The same response, whose body fails once it has passed `maxBytes`. */
export function limited(response: Response, maxBytes: number): Response {
  let total = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream): void {
      if ((total += chunk.length) > maxBytes) throw failure("answer.tooLarge", { limit: maxBytes >> 20 });
      stream.enqueue(chunk);
    },
  });
  return response.body ? new Response(response.body.pipeThrough(counter), response) : response;
}
