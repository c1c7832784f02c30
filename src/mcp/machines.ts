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
    const here = (): Promise<Outcome> =>
      local!.call(tool, args, { ...options, meta: { [CALL_KEYS.request]: crypto.randomUUID() } });
    if (!hub || (local && args.machine === LOCAL_MACHINE)) return await here();
    if (!local || args.machine !== undefined) return await hub.call(tool, args, options);

    const answer = await hub.call(this.tools.find(({ name }) => name === LIST)!, {}, options);
    const paired = listingsIn(answer);
    if (paired?.length === 0) return await here();
    if (tool.name === LIST) {
      const list = JSON.stringify([...listingsIn(await here()) ?? [], ...paired ?? []]);
      return textOutcome(paired ? list : `${list}\nThe paired machines are unknown: ${textOf(answer.content)}`);
    }
    const choices = [LOCAL_MACHINE, ...paired?.slice(0, 20).map(({ id, name }) => `${id} (${name})`) ?? []];
    return textOutcome(`Give \`machine\` as one of these ids: ${choices.join(", ")}`, "bad_arguments");
  }

  async close(): Promise<void> {
    await Promise.all([this.local?.close(), this.hub?.close()]);
  }
}

function listingsIn({ content }: Outcome): z.infer<typeof Listings> | undefined {
  return Listings.safeParse(jsonOrUndefined(textOf(content))).data;
}
