// What the panel answers over HTTP.
import { t } from "../../base/language.ts";
import { IMAGE_PATH } from "./messages.ts";
import { ASSETS } from "./page/assets.ts";
import type { Relay } from "./relay.ts";

/** Not SVG, which can hold a script. */
const IMAGE_TYPES = ["image/png", "image/jpeg", "image/webp", "image/gif"];
const DIGEST = /^[0-9a-f]{64}$/;

export interface Reply {
  status: number;
  type?: string;
  body?: string | Uint8Array;
  setCookie?: string;
}

export function headersFor({ type = "text/plain", setCookie }: Reply, host: string): Record<string, string> {
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    // noVNC draws the cursor and JPEG tiles from data addresses.
    "img-src 'self' data:",
    `connect-src 'self' ws://${host}`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ];
  return {
    "content-type": type,
    "content-security-policy": policy.join("; "),
    "x-frame-options": "DENY",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
    ...setCookie && { "set-cookie": setCookie },
  };
}

/** Not a redirect, which would go without the new cookie when the address was followed from another site. */
export function welcome({ folder, setCookie }: { folder: string; setCookie: string }): Reply {
  return { ...shortPage(200, `<meta http-equiv="refresh" content="0; url=${folder}">`), setCookie };
}

export function turnedAway(): Reply {
  const advice = t("desktop.panelRefused.advice", { command: "<code>warrant desktop status</code>" });
  return shortPage(403, `<h1>${t("desktop.panelRefused")}</h1><p>${advice}</p>`);
}

/** `path` is within a visit's folder. */
export async function contentAt(path: string, relay: Relay): Promise<Reply> {
  const asset = ASSETS[`/${path}`];
  if (asset) return { status: 200, ...asset };
  const digest = path.startsWith(IMAGE_PATH) ? path.slice(IMAGE_PATH.length) : "";
  const { mimeType = "", data } = DIGEST.test(digest) && await relay.image(digest) || {};
  if (!data || !IMAGE_TYPES.includes(mimeType)) return { status: 404 };
  return { status: 200, type: mimeType, body: Uint8Array.fromBase64(data) };
}

function shortPage(status: number, content: string): Reply {
  const body = `<!doctype html><html lang="${t("desktop.languageCode")}"><meta name="color-scheme" content="light dark">
<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,"><title>Warrant</title>
${content}</html>\n`;
  return { status, type: "text/html; charset=utf-8", body };
}
