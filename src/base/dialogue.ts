// What a face is told of a conversation, and what it may ask. The terminal and the chat link both stand on this.

export interface Tokens {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

export interface ProvenClaim {
  claim: string;
  by: "user" | "model";
  passed: boolean;
  /** What the check looked at and for, and what it saw. */
  lines: string[];
}

export interface Step {
  kind: "step";
  tool: string;
  /** Its arguments, on one line. */
  detail: string;
  turn: number;
  /** A sub-agent's number. */
  agent?: number;
  /** In epoch milliseconds. */
  startedAt: number;
  /** The latest line of a call that is under way. */
  progress?: string;
  /** Present once it is over. */
  ms?: number;
  /** Clipped. */
  result?: string;
  /** The kind of refusal or failure. */
  denial?: string;
  /** Digests, for `image`. */
  images: string[];
}

export interface RunEnd {
  kind: "ending";
  /** Absent when the run could not start. */
  run?: number;
  outcome: "finished" | "unproven" | "failed" | "interrupted";
  reason?: string;
  turns: number;
  calls: number;
  tokens: Tokens;
  /** As `history` words it. */
  cost: string;
}

/** One thing to draw. Every text in it is untrusted. */
export type Entry =
  & { key: string; at: string }
  & (
    | { kind: "person"; text: string }
    /** One model turn's prose, or the answer that it gave to `finish`. */
    | { kind: "agent"; text: string; isStreaming: boolean }
    | Step
    | { kind: "proof"; claims: ProvenClaim[] }
    | { kind: "notice"; text: string; tone: "plain" | "warning"; about?: "fold" | "retry" }
    | RunEnd
  );

/** The conversation's figures, from the accumulator that the record uses. */
export interface Meter {
  /** The last prompt, as its provider counted it. */
  measured?: number;
  /** An estimate of what has been added since, or of all when nothing is measured. Below 0 after a fold. */
  estimated: number;
  window?: number;
  models: { provider: string; model: string; turns: number; tokens: Tokens; cost: string }[];
  cost: string;
}

export interface Question {
  id: number;
  text: string;
  /** `approval` is answered "yes" or "no". `question` is the agent's own, and takes any text. */
  kind: "approval" | "question";
  options?: string[];
}

export interface State {
  /** Absent when a message can be answered. Otherwise one sentence, such as that there is no model. */
  whyNotReady?: string;
  provider?: string;
  model?: string;
  mode: "auto" | "ask";
  language: string;
  languages: string[];
  /** From a message until nothing is left to do for it, or for any that followed it. */
  isBusy: boolean;
  /** The live conversation's latest run, which is its id. */
  conversation?: number;
  question?: Question;
  meter: Meter;
  /** The built-in desktop's panel, with a one-time token. */
  panelAddress?: string;
  /** As saved in config.json. */
  terminal: { showsPanel?: boolean; theme?: string };
}

export type News =
  /** A new entry, or one in place of the entry with its key. */
  | { kind: "entry"; entry: Entry }
  /** More of a streaming entry's text. */
  | { kind: "text"; key: string; text: string }
  | { kind: "dropped"; key: string }
  /** Another conversation is now the live one. */
  | { kind: "reset"; entries: Entry[] }
  | { kind: "state"; state: State };

export interface ProviderOffer {
  name: string;
  /** What `connect` must be given. A server that is `openai-compatible` needs an address, and may take a key. */
  needs: "key" | "address" | "nothing";
  isReachable: boolean;
  /** How it stands, in words. */
  note: string;
  models: { id: string; window?: number; note?: string }[];
}

export interface PastConversation {
  /** Its latest run. */
  id: number;
  title: string;
  turns: number;
  at: string;
  isLive: boolean;
  cost: string;
}

/** Each method takes one argument at most. A refusal is an error whose message is for the person. */
export interface Dialogue {
  /** Waits until there is some. The first holds the state. */
  news(): Promise<News[]>;
  /** Starts a run, or steers the one under way. Resolves at once. Each exchange ends in an `ending`, and then in not busy. */
  say(text: string): Promise<void>;
  stop(): Promise<void>;
  /** No `answer` declines. */
  answer(reply: { id: number; answer?: string }): Promise<void>;
  /** Leaves the live conversation for a new one. Refused while busy, as is `resume`. */
  startAfresh(): Promise<void>;
  /** 0 is the latest. */
  resume(id: number): Promise<void>;
  /** A sentence on what a fold would save, and what the lost cache would cost. Refused when there is nothing to fold. */
  foldCost(): Promise<string>;
  /** Takes effect before the next request. */
  fold(): Promise<void>;
  remember(fact: string): Promise<void>;

  /** Asks the providers that are set up, so it may take seconds. */
  providers(): Promise<ProviderOffer[]>;
  /** Checks with the provider, and only then saves. The chat link is never given this request. */
  connect(wish: { provider: string; key?: string; address?: string }): Promise<ProviderOffer>;
  /** This and the three below are saved to config.json. It applies from the next turn. */
  setModel(choice: { provider: string; model: string }): Promise<void>;
  setMode(mode: "auto" | "ask"): Promise<void>;
  setLanguage(code: string): Promise<void>;
  setTerminal(settings: State["terminal"]): Promise<void>;

  /** Newest first. */
  conversations(): Promise<PastConversation[]>;
  /** Here and in `exported`, 0 is the live conversation. */
  transcript(id: number): Promise<Entry[]>;
  exported(wish: { id: number; format: "md" | "text" | "json" }): Promise<string>;
  image(digest: string): Promise<{ mimeType: string; data: string }>;
  /** No `title` restores the automatic one. */
  rename(wish: { id: number; title?: string }): Promise<void>;
  /** Never the live one. */
  forget(which: number | "all"): Promise<void>;
}
