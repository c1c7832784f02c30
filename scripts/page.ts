// Bundles the panel's page for the browser, so that the program carries it as a string.
import * as esbuild from "esbuild";
import { namesIn } from "../src/base/files.ts";
import { ROOT } from "./project.ts";

export const PAGE_ENTRY = "src/desktop/panel/page/main.tsx";

/** The beginnings of the keys in lang/ that the page shows. */
const SHOWN_TEXTS = /^(panel\.page|outcome|proof\.(un)?proven)\./;

function textsByLanguage(): object {
  const files = namesIn(`${ROOT}/lang`).filter((name) => name.endsWith(".json")).sort();
  return Object.fromEntries(files.map((name) => {
    const texts = Object.entries(JSON.parse(Deno.readTextFileSync(`${ROOT}/lang/${name}`)));
    return [name.replace(".json", ""), Object.fromEntries(texts.filter(([key]) => SHOWN_TEXTS.test(key)))];
  }));
}

/** The licences of the libraries in the bundle. noVNC's asks that whoever gets its code is told where the source is. */
export function pageNotices(): string {
  const read = (path: string): string => Deno.readTextFileSync(`${ROOT}/node_modules/${path}`).trim();
  const { version } = JSON.parse(read("@novnc/novnc/package.json"));
  return [
    `noVNC ${version}, Copyright (C) The noVNC authors, unmodified, under the Mozilla Public License 2.0
(https://mozilla.org/MPL/2.0/). Its source is at https://github.com/novnc/noVNC.`,
    read("@novnc/novnc/LICENSE.txt"),
    `pako\n${read("@novnc/novnc/vendor/pako/LICENSE")}`,
    `Preact\n${read("preact/LICENSE")}`,
    `marked\n${read("marked/LICENSE")}`,
  ].join("\n\n");
}

async function bundlePage(): Promise<string> {
  const { outputFiles: [output] } = await esbuild.build({
    absWorkingDir: ROOT,
    entryPoints: [PAGE_ENTRY],
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2023",
    jsx: "automatic",
    jsxImportSource: "preact",
    legalComments: "eof",
    footer: { js: pageNotices().replace(/^/gm, "// ") },
    logLevel: "warning",
    define: { PAGE_TEXTS: JSON.stringify(textsByLanguage()) },
    write: false,
  });
  return output!.text;
}

export const EMBEDDED_PAGE: esbuild.Plugin = {
  name: "embedded-page",
  setup: (build) =>
    build.onLoad(
      { filter: new RegExp(`${PAGE_ENTRY}$`) },
      async () => ({ contents: await bundlePage(), loader: "text" }),
    ),
};
