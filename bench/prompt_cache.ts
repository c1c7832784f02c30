// Anthropic's prompt cache: matched by prefix, written at each mark, and looked for up to 20 blocks before one.
import { hash } from "node:crypto";
import type { Usage } from "../src/providers/usage.ts";

const LOOK_BACK = 20;
const CHARACTERS_PER_TOKEN = 4;
const SHORTEST_CACHED_TOKENS = 1024;

export interface Block {
  text: string;
  isMarked: boolean;
  isMessage: boolean;
}

interface Body {
  tools: object[];
  system: object[];
  messages: { content: object[] }[];
}

/** In the order in which they are cached. */
export function blocksOf(request: string): Block[] {
  const { tools, system, messages }: Body = JSON.parse(request);
  const toBlock = (isMessage: boolean) => ({ cache_control, ...rest }: { cache_control?: object }): Block => ({
    text: JSON.stringify(rest),
    isMarked: cache_control !== undefined,
    isMessage,
  });
  return [
    ...[...tools, ...system].map(toBlock(false)),
    ...messages.flatMap(({ content }) => content).map(toBlock(true)),
  ];
}

export class PromptCache {
  readonly #written = new Set<string>();

  send(blocks: Block[]): Usage {
    let key = "";
    let tokens = 0;
    const prefixes = blocks.map(({ text, isMarked }) => ({
      key: key = hash("sha256", key + text),
      tokens: tokens += text.length / CHARACTERS_PER_TOKEN,
      isMarked,
    }));
    const marks = [...prefixes.keys()].filter((at) =>
      prefixes[at]!.isMarked && prefixes[at]!.tokens >= SHORTEST_CACHED_TOKENS
    );
    const hits = marks.flatMap((at) => prefixes.slice(Math.max(0, at - LOOK_BACK), at + 1)).filter(({ key }) =>
      this.#written.has(key)
    );
    const cacheRead = Math.max(0, ...hits.map(({ tokens }) => tokens));
    const cached = Math.max(cacheRead, ...marks.map((at) => prefixes[at]!.tokens));
    for (const at of marks) this.#written.add(prefixes[at]!.key);
    return { cacheRead, cacheWrite: cached - cacheRead, input: tokens - cached, output: 0 };
  }
}
