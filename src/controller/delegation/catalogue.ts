// The agents that can be delegated to. An earlier layer wins: config, then pinned, then the registry.
import * as z from "zod/mini";
import policy from "../../../policy/delegation.json" with { type: "json" };
import type { Compartment } from "../../base/compartment.ts";
import { configPath } from "../../base/config.ts";
import { failure } from "../../base/failure.ts";
import { infoOf } from "../../base/files.ts";
import { t } from "../../base/language.ts";
import type { AcpAgent } from "../../base/machine_protocol.ts";
import { parseShape } from "../../base/shape.ts";
import type { ControllerSettings } from "../settings.ts";
import { type Agent, isOnPath } from "./agent.ts";
import { pinnedClaude } from "./pinned.ts";
import { Registry } from "./registry.ts";
import { readVariables } from "./variables.ts";

const MAX_LISTED = 64;
const UNKNOWN = { version: null, auth_ready: null, model: null, reasoning_effort: null, mode: null };

const OwnSettings = z.lazy(() =>
  z.object({ claudeEnv: z._default(z.array(z.string()), []), registryUrl: z._default(z.string(), policy.registry.url) })
);

export class Catalogue {
  readonly #claudeEnv: string[];
  readonly #registry?: Registry;

  constructor(
    private readonly home: string,
    private readonly settings: ControllerSettings,
    private readonly compartment: Compartment,
  ) {
    const { claudeEnv, registryUrl } = parseShape(
      OwnSettings,
      settings,
      (problem) => failure("controller.badSetting", { path: configPath(home), place: `controller.${problem}` }),
    );
    this.#claudeEnv = claudeEnv;
    if (settings.registryAgents) this.#registry = new Registry(home, registryUrl, compartment);
  }

  async find(id: string): Promise<Agent | undefined> {
    const hasId = ({ listing }: Agent): boolean => listing.id === id;
    return this.#local().find(hasId) ?? (await this.#registry?.agents())?.find(hasId);
  }

  async inventory(): Promise<AcpAgent[]> {
    const layers = Map.groupBy(
      [...this.#local(), ...await this.#registry?.agents() ?? []],
      ({ listing }) => listing.id,
    );
    return await Promise.all([...layers.values()].slice(0, MAX_LISTED).map(([agent]) => this.#listed(agent!)));
  }

  /** What the owner can do about an id that is not there. */
  advice(id: string): string {
    return id === "claude" ? t("delegation.fetchClaude") : this.#registry?.problem ?? t("delegation.addAgent");
  }

  async #listed({ listing, variables = [] }: Agent): Promise<AcpAgent> {
    if (listing.source !== "config" || variables.length === 0) return { ...UNKNOWN, ...listing };
    const found = await readVariables(this.compartment, variables);
    return { ...UNKNOWN, ...listing, auth_ready: variables.every((name) => Object.hasOwn(found, name) && found[name]) };
  }

  #local(): Agent[] {
    const { agents, probePath } = this.settings;
    const local = [...Object.entries(agents).map(configured), ...pinnedClaude(this.home, this.#claudeEnv)];
    if (probePath && infoOf(probePath)?.isFile) {
      local.push({ listing: { id: "probe", source: "pinned" }, argv: ["node", Deno.realPathSync(probePath), "acp"] });
    }
    if (isOnPath("devin")) local.push({ listing: { id: "devin", source: "config" }, argv: ["devin", "acp"] });
    return local;
  }
}

function configured([id, entry]: [string, ControllerSettings["agents"][string]]): Agent {
  const { argv, env, model, reasoningEffort, mode } = entry;
  const choices = JSON.stringify({ model, model_reasoning_effort: reasoningEffort });
  return {
    listing: {
      id,
      source: "config",
      model: model ?? null,
      reasoning_effort: reasoningEffort ?? null,
      mode: mode ?? null,
    },
    argv,
    variables: env,
    env: { ...choices !== "{}" && { CODEX_CONFIG: choices }, ...mode && { INITIAL_AGENT_MODE: mode } },
  };
}
