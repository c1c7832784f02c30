// A tool call: one line while it is closed, and its whole arguments and result when it is opened.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { oneLine } from "../../../base/text.ts";
import { IMAGE_PATH } from "../messages.ts";
import { Icon } from "./icons.tsx";
import { change } from "./state.ts";
import { duration, t, unhidden } from "./texts.ts";
import type { Step } from "./thread.ts";

const PREVIEW = 200;

export function imageAddress(digest: string): string {
  return IMAGE_PATH + encodeURIComponent(digest);
}

/** A JSON object as `name: value` lines. Anything else, such as one that was clipped, is left as it is. */
function fieldsOf(text: string): string[] {
  try {
    const fields = text.startsWith("{") ? Object.entries(JSON.parse(text)) : undefined;
    return fields?.map(([name, value]) =>
      `${name}: ${typeof value === "string" && value ? value : JSON.stringify(value)}`
    ) ??
      [text];
  } catch {
    return [text];
  }
}

export function StepView({ step }: { step: Step }): VNode {
  const { tool, detail = "", since, progress, result = "", denial, ms, images = [] } = step;
  const fields = fieldsOf(detail);
  const given = unhidden(fields.join("\n"));
  // The closed row has little room: a lone text needs no name, and a result need not repeat its arguments.
  const gist = fields.length === 1 ? given.replace(/^\w+: (?=\D)/, "") : given.replaceAll("\n", " · ");
  const news = fieldsOf(result).filter((field) => !fields.includes(field));
  const latest = since === undefined ? news.join(" · ") : progress;
  const icon = since !== undefined ? "spinner" : denial ? "warning" : step.result === undefined ? "dot" : "check";
  return (
    <div class={denial ? "step refused" : "step"}>
      <details>
        <summary>
          <Icon name={icon} />
          <span class="call">
            <b>{unhidden(tool)}</b> {oneLine(gist, PREVIEW)}
          </span>
          <span class="time">{since !== undefined ? <Elapsed since={since} /> : ms !== undefined && duration(ms)}</span>
          {(latest || denial) && (
            <span class="latest">
              {denial && <span class="tag">{denial}</span>} {oneLine(latest ?? "", PREVIEW)}
            </span>
          )}
        </summary>
        <dl>
          <dt>{t("panel.page.arguments")}</dt>
          <dd>
            <pre>{given || "—"}</pre>
          </dd>
          {result && <dt>{t("panel.page.result")}</dt>}
          {result && (
            <dd>
              <pre>{unhidden(fieldsOf(result).join("\n"))}</pre>
            </dd>
          )}
        </dl>
      </details>
      {images.map((digest) => <Thumbnail key={digest} digest={digest} />)}
    </div>
  );
}

function Elapsed({ since }: { since: number }): VNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.floor((now - since) / 1000);
  return <span aria-hidden="true">{seconds > 0 && duration(seconds * 1000)}</span>;
}

function Thumbnail({ digest }: { digest: string }): VNode {
  const [isMissing, setMissing] = useState(false);
  if (isMissing) return <p class="missing">{t("panel.page.noImage")}</p>;
  return (
    <button
      type="button"
      class="thumbnail"
      title={t("panel.page.enlarge")}
      onClick={() => change({ sheet: { kind: "image", digest } })}
    >
      <img
        src={imageAddress(digest)}
        alt={t("panel.page.screenshot")}
        loading="lazy"
        onError={() => setMissing(true)}
      />
    </button>
  );
}
