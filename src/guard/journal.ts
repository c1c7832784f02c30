export interface Request {
  requestId: string;
  argv: string[];
  cwd: string;
  /** For a delegation, its prompt. */
  detail?: string;
}

/** Each call resolves once synced, and masks what it is given. */
export interface Entry extends AsyncDisposable {
  note(kind: "permission" | "attach" | "cancel" | "session", detail: string): Promise<void>;
  end(outcome: string, detail?: string): Promise<void>;
}

export function journalFolder(home: string): string {
  return `${home}/journal`;
}

export class Journal { // SKELETON
  constructor(_home: string) {}
  begin(_request: Request): Promise<Entry> {
    const nothing = (): Promise<void> => Promise.resolve();
    return Promise.resolve({ note: nothing, end: nothing, [Symbol.asyncDispose]: nothing });
  }
  /** A request that ends at once: one refused before the guard, a cancel, a re-attach. */
  async record(_request: Request, _outcome: string, _detail = ""): Promise<void> {}
}
