import { FakeAnthropic } from "./fake_anthropic.ts";
import { FakeServer } from "./fake_server.ts";

/** A fake desktop with `tools`, and a mock model that plays `steps`. */
export async function withModel(s, tools, steps, Model = FakeAnthropic) {
  const server = await FakeServer.start(s, tools);
  const model = new Model(s, steps);
  Object.assign(s.env, model.env);
  const flags = [...server.flags, ...model.flags];
  return { server, model, flags, run: (...more) => s.run([...flags, ...more]) };
}
