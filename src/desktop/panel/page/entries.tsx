// A conversation, which follows its end until the reader scrolls away from it.
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { ProvenClaim } from "../../../base/dialogue.ts";
import { Icon, IconButton } from "./icons.tsx";
import { Markdown, Sentence } from "./markdown.tsx";
import { StepView } from "./step.tsx";
import { shownLanguage, t, textIfAny, unhidden } from "./texts.ts";
import type { Ending, Entry } from "./thread.ts";

const NEAR_END_PX = 32;

interface ThreadProps {
  entries: Entry[];
  isLive?: boolean;
  children?: ComponentChildren;
}

export function Thread({ entries, isLive = false, children }: ThreadProps): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  const place = useRef({ follows: isLive, top: 0 }).current;
  const [isAway, setAway] = useState(false);

  function toEnd(): void {
    place.follows = true;
    scroller.current!.scrollTop = scroller.current!.scrollHeight;
  }

  function onScroll(): void {
    const { scrollTop, scrollHeight, clientHeight } = scroller.current!;
    // Growth alone can leave the end out of sight for a moment, so only a move upwards stops the following.
    if (scrollHeight - scrollTop - clientHeight < NEAR_END_PX) place.follows = true;
    else if (scrollTop < place.top) place.follows = false;
    place.top = scrollTop;
    setAway(!place.follows);
  }

  /** What a reader unfolds must not be scrolled out of sight. */
  function onClick({ target }: Event): void {
    if ((target as Element).closest("details:not([open]) > summary")) place.follows = false;
  }

  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => place.follows ? toEnd() : onScroll());
    for (const element of [scroller.current!, scroller.current!.firstElementChild!]) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  const lastSaid = entries.findLast(({ kind }) => kind === "person");
  useLayoutEffect(() => void (isLive && toEnd()), [lastSaid]);

  return (
    <div class="thread">
      <div
        class="scroller"
        ref={scroller}
        onScroll={onScroll}
        onClick={onClick}
        tabIndex={0}
        role="log"
        aria-label={t("panel.page.conversation")}
      >
        <div class="entries">
          {entries.map((entry, index) => <Drawn key={index} entry={entry} />)}
          {children}
        </div>
      </div>
      {isAway && <IconButton icon="down" look="to-end" label={t("panel.page.toEnd")} onClick={toEnd} />}
    </div>
  );
}

/** Drawn once, so a long conversation costs a new word no more than a short one does. */
function Drawn({ entry }: { entry: Entry }): VNode {
  return useMemo(() => draw(entry), [entry, shownLanguage()]);
}

function draw(entry: Entry): VNode {
  switch (entry.kind) {
    case "person":
      return (
        <div class="person">
          <span class="unseen">{t("panel.page.youSaid")}</span>
          {entry.text}
        </div>
      );
    case "agent":
      return (
        <div class="agent" aria-busy={entry.isStreaming === true}>
          <Markdown text={entry.text} />
        </div>
      );
    case "notice":
      return (
        <p class={entry.isWarning ? "notice warning" : "notice"}>
          <Sentence text={entry.text} />
        </p>
      );
    case "step":
      return <StepView step={entry} />;
    case "proof":
      return <div class="proof">{entry.claims.map((claim, index) => <Claim key={index} {...claim} />)}</div>;
    case "ending":
      return <EndingView {...entry} />;
  }
}

function Claim({ claim, by, passed, lines }: ProvenClaim): VNode {
  const verdict = passed ? "proven" : "unproven";
  return (
    <details class={`claim ${verdict}`} open={!passed}>
      <summary>
        <Icon name={verdict} />
        <span>
          <b>{t(`proof.${verdict}.${by}`)}</b>
          {claim}
        </span>
        <Icon name="chevron" />
      </summary>
      <pre>{unhidden(lines.join("\n"))}</pre>
    </details>
  );
}

function EndingView({ outcome, reason, run, cost, counts }: Ending): VNode {
  const word = textIfAny(`outcome.${outcome}`);
  const why = reason || (counts ? "" : t("panel.page.runtimeLeft"));
  const facts = [
    run && t("panel.page.run", { run: String(run) }),
    counts && t("panel.page.counts", counts),
    counts && counts.input + counts.output > 0 && t("panel.page.tokens", counts),
    cost,
  ];
  return (
    <div class="ending" data-outcome={word && outcome}>
      {why && (
        <p>
          <Sentence text={why} />
        </p>
      )}
      <b>{word ?? outcome}</b>
      {facts.filter(Boolean).map((fact, index) => <span key={index}>{fact}</span>)}
    </div>
  );
}
