// One call's dealings with a tab. They end when the call is cancelled, a dialog opens, or the tab crashes or closes.
import * as z from "zod";
import { oneLine } from "../../base/text.ts";
import { onAbort } from "../../base/waiting.ts";
import { ToolError } from "../tool.ts";
import { type DevTools, PATIENCE_MS, unlessFleeting } from "./devtools.ts";
import type { Tab } from "./tab.ts";

const MAX_FRAMES = 100;
/** A frame that hangs must not take the page with it. */
const FRAME_MS = 3000;

const FrameTree = z.object({
  frame: z.object({ id: z.string(), parentId: z.string().optional(), loaderId: z.string() }),
  get childFrames(): z.ZodOptional<z.ZodArray<typeof FrameTree>> {
    return z.array(FrameTree).optional();
  },
});
const Remote = z.object({
  objectId: z.string().optional(),
  value: z.unknown().optional(),
  description: z.string().optional(),
});
const Outcome = z.object({
  result: Remote,
  exceptionDetails: z.object({ text: z.string(), exception: Remote.optional() }).optional(),
});
const Numbered = z.object({ backendNodeId: z.number() });

let visits = 0;

export class Visit {
  readonly #ending = new AbortController();
  readonly #watch: Disposable;
  /** The page lets go of all that was held under this name when the visit ends. */
  readonly objectGroup = `visit ${++visits}`;
  readonly signal: AbortSignal = this.#ending.signal;
  /** What has been done to the page, said as soon as it can no longer be taken back. */
  deed?: string;

  constructor(
    readonly devtools: DevTools,
    readonly tab: Tab,
    signal: AbortSignal,
    private readonly patienceMs: number = PATIENCE_MS,
  ) {
    this.#watch = onAbort(signal, () => this.#ending.abort(signal.reason));
    tab.visits.add(this.#ending);
    tab.checkVisits();
  }

  /** Made anew each time, since its document may have been replaced. */
  get top(): Frame {
    return new Frame(this, this.tab.session, this.tab.target);
  }

  ask(method: string, params: object = {}, session: string = this.tab.session, ms?: number): Promise<unknown> {
    ms ??= session === this.tab.session ? this.patienceMs : Math.min(this.patienceMs, FRAME_MS);
    return this.devtools.ask(method, params, { session, signal: this.signal, ms });
  }

  /** The top one first. */
  async frames(): Promise<Frame[]> {
    const others = [...this.tab.frameSessions].slice(0, MAX_FRAMES)
      .map((session) => this.framesOf(session).catch(unlessFleeting));
    const lists = await Promise.all([this.framesOf(this.tab.session), ...others]);
    return lists.flatMap((frames) => frames ?? []).slice(0, MAX_FRAMES);
  }

  async framesOf(session: string): Promise<Frame[]> {
    const flatten = ({ frame, childFrames = [] }: z.infer<typeof FrameTree>): Frame[] => [
      new Frame(this, session, frame.id, frame.loaderId, frame.parentId),
      ...childFrames.flatMap(flatten),
    ];
    return flatten(
      z.object({ frameTree: FrameTree }).parse(await this.ask("Page.getFrameTree", {}, session)).frameTree,
    );
  }

  /** What `look` gives for each frame, without the inner frames that go away or do not answer. */
  async inEachFrame<T>(look: (frame: Frame) => Promise<T>): Promise<T[]> {
    const looks = (await this.frames()).map((frame, index) => index ? look(frame).catch(unlessFleeting) : look(frame));
    return (await Promise.all(looks)).filter((found) => found !== undefined);
  }

  [Symbol.dispose](): void {
    this.#watch[Symbol.dispose]();
    this.tab.visits.delete(this.#ending);
    this.#ending.abort();
    const { objectGroup } = this;
    for (const session of this.tab.sessions) this.devtools.tell("Runtime.releaseObjectGroup", { objectGroup }, session);
  }
}

/** Our scripts run in an isolated world of the frame, whose globals and prototypes the page cannot touch. */
export class Frame {
  #world?: Promise<number>;

  constructor(
    readonly visit: Visit,
    readonly session: string,
    readonly id: string,
    readonly load: string = "",
    readonly parentId?: string,
  ) {}

  ask(method: string, params: object): Promise<unknown> {
    return this.visit.ask(method, params, this.session);
  }

  async run<T>(script: string, shape: z.ZodType<T>, ...args: unknown[]): Promise<T> {
    const { value } = await this.call(script, args, { executionContextId: await this.#context(), returnByValue: true });
    return shape.parse(value);
  }

  /** For a script that gives an array of elements. */
  async elements(script: string, ...args: unknown[]): Promise<Element[]> {
    const { objectId } = await this.call(script, args, { executionContextId: await this.#context() });
    const { result } = z.object({ result: z.array(z.object({ name: z.string(), value: Remote.optional() })) })
      .parse(await this.ask("Runtime.getProperties", { objectId, ownProperties: true }));
    return result.flatMap(({ name, value }) =>
      /^\d/.test(name) && value?.objectId ? new Element(this, value.objectId) : []
    );
  }

  async element(backendNodeId: number): Promise<Element> {
    const where = { executionContextId: await this.#context(), objectGroup: this.visit.objectGroup };
    const { object } = z.object({ object: z.object({ objectId: z.string() }) })
      .parse(await this.ask("DOM.resolveNode", { backendNodeId, ...where }));
    return new Element(this, object.objectId);
  }

  /** The number of the element in this frame that holds `child`. */
  async ownerOf(child: Frame): Promise<number> {
    return Numbered.parse(await this.ask("DOM.getFrameOwner", { frameId: child.id })).backendNodeId;
  }

  async call(functionDeclaration: string, args: unknown[], where: object): Promise<z.infer<typeof Remote>> {
    const call = { functionDeclaration, arguments: args.map((value) => ({ value })), awaitPromise: true, ...where };
    return resultOf(await this.ask("Runtime.callFunctionOn", { ...call, objectGroup: this.visit.objectGroup }));
  }

  #context(): Promise<number> {
    return this.#world ??= this.ask("Page.createIsolatedWorld", { frameId: this.id, worldName: "warrant" })
      .then((made) => z.object({ executionContextId: z.number() }).parse(made).executionContextId);
  }
}

export class Element {
  constructor(readonly frame: Frame, readonly objectId: string) {}

  /** The script's `this` is the element. */
  async run<T>(script: string, shape: z.ZodType<T>, ...args: unknown[]): Promise<T> {
    return shape.parse((await this.frame.call(script, args, { objectId: this.objectId, returnByValue: true })).value);
  }

  async number(): Promise<number> {
    const described = await this.frame.ask("DOM.describeNode", { objectId: this.objectId });
    return z.object({ node: Numbered }).parse(described).node.backendNodeId;
  }
}

/** Throws what a script threw. */
export function resultOf(outcome: unknown): z.infer<typeof Remote> {
  const { result, exceptionDetails: thrown } = Outcome.parse(outcome);
  if (!thrown) return result;
  const words = thrown.exception?.description ?? String(thrown.exception?.value ?? thrown.text);
  throw new ToolError(oneLine(words.split("\n    at ")[0]!, 1000));
}
