// The monitor's side of the ledger's MCP tools. No request can carry operator status.
import * as z from "zod/mini";
import type { Compartment } from "../base/compartment.ts";
import type { RequestTable } from "../base/monitored_worker.ts";
import { lookUpDocs } from "../ledger/docs/look_up.ts";
import { OPERATIONS } from "../ledger/input.ts";
import { Ledger } from "../ledger/ledger.ts";
import { findProject } from "../ledger/project.ts";

const Request = z.object({ id: z.string(), operation: z.enum([...OPERATIONS, "docs"]), input: z.unknown() });

export class ServedLedger implements AsyncDisposable {
  readonly #calls = new Map<unknown, { cancel: AbortController; done: Promise<unknown> }>();

  readonly requests: RequestTable = {
    ledger: (payload) => {
      const [request, cancel] = [Request.parse(payload), new AbortController()];
      const done = this.#perform(request, cancel.signal).finally(() => this.#calls.delete(request.id));
      this.#calls.set(request.id, { cancel, done });
      return done;
    },
    cancelLedger: (id) => this.#calls.get(id)?.cancel.abort(),
  };

  constructor(private readonly home: string, private readonly compartment: Compartment) {}

  /** Ends the checks that are still running, and waits until that is on record. */
  async [Symbol.asyncDispose](): Promise<void> {
    for (const { cancel } of this.#calls.values()) cancel.abort();
    await Promise.allSettled(this.#calls.values().map(({ done }) => done));
  }

  /** The project is sought at each call: the folder may have become a repository since the host started. */
  async #perform({ operation, input }: z.infer<typeof Request>, signal: AbortSignal): Promise<unknown> {
    const around = { project: await findProject(Deno.cwd(), this.home), compartment: this.compartment };
    return await (operation === "docs"
      ? lookUpDocs(around, input, signal)
      : new Ledger(around).perform(operation, input, { signal, onOutput: () => {} }));
  }
}
