const KEPT = 2000;
const LENGTHS = { args: 220, result: 400, task: 64, goal: 300, client: 100, tool: 100, denied: 400 };

export interface LogEntry {
  time: string;
  tool: string;
  ok: boolean;
  ms: number;
  conn: number;
  args?: string;
  result?: string;
  denied?: string;
  kind?: string;
  approved?: boolean;
  client?: string;
  task?: string;
  goal?: string;
}

/** The latest calls, in memory and cut short. It is a convenience: the evidence is a client's own trail. */
export class ActionLog {
  readonly #entries: LogEntry[] = [];

  add(entry: LogEntry): void {
    for (const [field, length] of Object.entries(LENGTHS) as [keyof typeof LENGTHS, number][]) {
      const text = entry[field];
      // Cloned, because a slice would keep the whole of a large result alive.
      if (text && text.length > length) entry[field] = structuredClone(`${text.slice(0, length).toWellFormed()}…`);
    }
    if (this.#entries.push(entry) > KEPT) this.#entries.shift();
  }

  /** Oldest first. */
  latest(limit: number, toolPart: string): LogEntry[] {
    return this.#entries.filter(({ tool }) => tool.includes(toolPart)).slice(-limit);
  }

  clear(): void {
    this.#entries.length = 0;
  }
}
