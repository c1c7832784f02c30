// The prober's Worker: asks providers how they stand, and runs no model.
import * as z from "zod/mini";
import { serveJob } from "../base/worker_job.ts";
import { lookUp } from "../providers/look_up.ts";
import type { ProviderChoice } from "../providers/provider.ts";
import { type Reach, reachOf } from "../providers/reach.ts";

const MOST_MODELS = 500;

const PROBES = {
  reach: (choices: ProviderChoice[]): Promise<Reach[]> => Promise.all(choices.map(reachOf)),

  /** The models that an OpenAI-compatible server lists. */
  async served(choice: ProviderChoice): Promise<string[]> {
    const { data } = await lookUp(choice, "/models", z.object({ data: z.array(z.object({ id: z.string() })) }));
    return data.slice(0, MOST_MODELS).map(({ id }) => id);
  },
};

export type Probes = typeof PROBES;

serveJob(({ name, argument }: { name: keyof Probes; argument: never }) => PROBES[name](argument));
