// Who works the tasks: a model, with the user's settings for its provider and no others, or the reference scripts.
import { configPath, readConfig } from "../../src/base/config.ts";
import { unlessMissing } from "../../src/base/failure.ts";
import { homePath, variable, variables } from "../../src/base/home.ts";
import { chooseProvider } from "../../src/providers/choice.ts";
import { keyVariable } from "../../src/providers/kinds.ts";
import { pricePath } from "../../src/providers/price_file.ts";
import type { Stage } from "./stage.ts";
import type { Task } from "./task.ts";

const WAY_OUT = ["PATH", "HTTPS_PROXY", "NO_PROXY", "no_proxy", "DENO_CERT", "DENO_TLS_CA_STORE", "SSL_CERT_FILE"];

/** Prepares a stage's home for a run, and gives that run's flags and environment. */
export type Player = (stage: Stage, task: Task) => { flags: string[]; env: Record<string, string> };

export function playReference({ folder }: Stage, { script }: Task): ReturnType<Player> {
  const path = `${folder}/script.json`;
  Deno.writeTextFileSync(path, JSON.stringify(script.map((calls) => ({ calls }))));
  return { flags: ["--provider", "script", "--model", path], env: { PATH: "/usr/bin:/bin" } };
}

export async function modelPlayer(provider: string, wanted: string | undefined): Promise<Player> {
  const { name, model, key, url, context, hasVision, idleMs } = chooseProvider(
    { provider, model: wanted },
    await readConfig(homePath()),
  );
  const settings = { baseUrl: url || undefined, context, vision: hasVision, idleSeconds: idleMs / 1000 };
  const prices = unlessMissing(() => Deno.readTextFileSync(pricePath(homePath())));
  const login = name === "claude-code" && {
    CLAUDE_CONFIG_DIR: variable("CLAUDE_CONFIG_DIR") ?? `${variable("HOME")}/.claude`,
    ...variables(["CLAUDE_CODE_OAUTH_TOKEN"]),
  };
  const env = { ...variables(WAY_OUT), ...login, ...key && { [keyVariable(name)]: key } };
  return ({ home }) => {
    Deno.writeTextFileSync(configPath(home), JSON.stringify({ providers: { [name]: settings } }), { mode: 0o600 });
    if (prices) Deno.writeTextFileSync(pricePath(home), prices, { mode: 0o600 });
    return { flags: ["--provider", name, ...model ? ["--model", model] : []], env };
  };
}
