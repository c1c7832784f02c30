// This machine and a hub's machines, behind one set of tools.
import * as z from "zod/mini";
import policy from "../../policy/tools.json" with { type: "json" };
import { reasonOf } from "../base/failure.ts";
import { t } from "../base/language.ts";
import { CALL_KEYS, LOCAL_MACHINE } from "../base/machine_calls.ts";
import { jsonOrUndefined } from "../base/shape.ts";
import type { JsonObject, Tool } from "./catalogue.ts";
import { HubLink } from "./hub_link.ts";
import { type Outcome, textOf, textOutcome } from "./outcome.ts";
import { type CallOptions, Session } from "./session.ts";

const LIST = "machine_list";
const Listings = z.array(z.looseObject({ id: z.string(), name: z.string() }));
/** At these tiers a machine's sandbox lets no command write. */
const READING_TIERS: unknown[] = ["probe", "curated"];

export interface MachineSockets {
  local?: string;
  hub?: string;
}

export class MachineTools {
  private constructor(private readonly local: Session | undefined, private readonly hub: HubLink | undefined) {}

  /** A hub that does not answer is reported and left out. */
  static async open(
    { local, hub }: MachineSockets,
    signal: AbortSignal,
    report: (problem: string) => void,
  ): Promise<MachineTools> {
    const leaveOut = (error: unknown): undefined => void report(t("machines.hubLeftOut", { reason: reasonOf(error) }));
    return new MachineTools(
      ...await Promise.all([
        local ? Session.open(local, undefined, signal) : undefined,
        hub ? HubLink.open(hub, signal, () => report(t("machines.hubLost"))).catch(leaveOut) : undefined,
      ]),
    );
  }

  /** Only these four go by a plain name. */
  get tools(): Tool[] {
    return ((this.local ?? this.hub)?.tools ?? []).filter(({ name }) => policy.machines.names.includes(name))
      .map((tool) => ({ ...tool, requiresControl: false }));
  }

  async call(tool: Tool, args: JsonObject, options: CallOptions): Promise<Outcome> {
    const { local, hub } = this;
    const here = (): Promise<Outcome> => this.#callHere(tool, args, options);
    if (!hub || this.#isHere(args)) return await here();
    if (!local || args.machine !== undefined) return await hub.call(tool, args, options);

    const answer = await hub.call(this.#list, {}, options);
    const paired = listingsIn(answer);
    if (paired?.length === 0) return await here();
    if (tool.name === LIST) {
      const list = JSON.stringify([...listingsIn(await here()) ?? [], ...paired ?? []]);
      return textOutcome(paired ? list : `${list}\nThe paired machines are unknown: ${textOf(answer.content)}`);
    }
    const choices = [LOCAL_MACHINE, ...paired?.slice(0, 20).map(({ id, name }) => `${id} (${name})`) ?? []];
    return textOutcome(`Give \`machine\` as one of these ids: ${choices.join(", ")}`, "bad_arguments");
  }

  /** Whether a command goes to a machine that cannot write. Asked each time, since its owner may change its tier. */
  async onlyReads(tool: Tool, args: JsonObject, signal: AbortSignal): Promise<boolean> {
    if (tool.name !== "machine_run") return false;
    const answer = this.#isHere(args)
      ? this.#callHere(this.#list, {}, { signal })
      : this.call(this.#list, {}, { signal });
    const meant =
      listingsIn(await answer)?.filter(({ id, name }) => [undefined, id, name].includes(args.machine as string)) ?? [];
    return meant.length > 0 && meant.every(({ tier, online }) => online && READING_TIERS.includes(tier));
  }

  async close(): Promise<void> {
    await Promise.all([this.local?.close(), this.hub?.close()]);
  }

  get #list(): Tool {
    return this.tools.find(({ name }) => name === LIST)!;
  }

  #isHere({ machine }: JsonObject): boolean {
    return !this.hub || (this.local !== undefined && machine === LOCAL_MACHINE);
  }

  #callHere(tool: Tool, args: JsonObject, options: CallOptions): Promise<Outcome> {
    return this.local!.call(tool, args, { ...options, meta: { [CALL_KEYS.request]: crypto.randomUUID() } });
  }
}

function listingsIn({ content }: Outcome): z.infer<typeof Listings> | undefined {
  return Listings.safeParse(jsonOrUndefined(textOf(content))).data;
}
