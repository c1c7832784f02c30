// The page's files, as they are served. In place of main.tsx's own text, the build puts its bundle (scripts/page.ts).
import html from "./index.html" with { type: "text" };
import script from "./main.tsx" with { type: "text" };
import styles from "./panel.css" with { type: "text" };

export const ASSETS: Record<string, { type: string; body: string }> = {
  "/": { type: "text/html; charset=utf-8", body: html },
  "/panel.js": { type: "text/javascript; charset=utf-8", body: script },
  "/panel.css": { type: "text/css; charset=utf-8", body: styles },
};
