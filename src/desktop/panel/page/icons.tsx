import type { VNode } from "preact";

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";
const SHIELD = "M12 3 4.5 6v6c0 4 3 7.5 7.5 9 4.5-1.5 7.5-5 7.5-9V6z";

const STROKES = {
  back: "M19 12H5m6-6-6 6 6 6",
  check: "m5 13 4 4 10-10",
  chevron: "m7 10 5 5 5-5",
  close: "M6 6l12 12M18 6 6 18",
  copy: "M9 9h11v11H9zM15 5V4H4v11h1",
  dot: "M12 10a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  down: "M12 5v14m-6-6 6 6 6-6",
  download: "M12 4v11m-5-5 5 5 5-5M5 20h14",
  history: `${RING}M12 7v5l3 2`,
  lock: "M6 11h12v9H6zM8 11V8a4 4 0 0 1 8 0v3",
  moon: "M20 14A8 8 0 1 1 10 4a7 7 0 0 0 10 10z",
  pencil: "m4 20 1-4L16 5l3 3L8 19zM14 7l3 3",
  plus: "M12 5v14M5 12h14",
  pointer: "m5 4 14 7-6 2-2 6z",
  proven: `${SHIELD}M9 12l2 2 4-4`,
  screen: "M3 5h18v11H3zM9 20h6M12 16v4",
  send: "M12 19V5m-6 6 6-6 6 6",
  spinner: "M12 4a8 8 0 1 1-8 8",
  stop: "M7 7h10v10H7z",
  sun: "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM12 2v2m0 16v2M2 12h2m16 0h2M5 5l1 1m12 12 1 1M5 19l1-1M18 6l1-1",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  unproven: `${SHIELD}M12 8v4m0 3.5v.1`,
  warning: `${RING}M12 8v5m0 3v.1`,
};

export type IconName = keyof typeof STROKES;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={STROKES[name]} />
    </svg>
  );
}

interface IconButtonProps {
  icon: IconName;
  label: string;
  onClick(): void;
  disabled?: boolean;
  look?: string;
}

export function IconButton({ icon, label, look = "quiet", ...rest }: IconButtonProps): VNode {
  return (
    <button type="button" class={`square ${look}`} aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}
