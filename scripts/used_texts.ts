// Gives each bundle only the English texts that its own code can ask for.
import type * as esbuild from "esbuild";
import english from "../lang/en.json" with { type: "json" };

const STAND_IN = "ENGLISH_TEXTS";

export const TEXTS_LEFT_OUT: esbuild.Plugin = {
  name: "texts-left-out",
  setup: (build) => build.onLoad({ filter: /lang\/en\.json$/ }, () => ({ contents: `export default "${STAND_IN}";` })),
};

/** V8 holds a whole source at two bytes a character if one character needs that. esbuild escapes none in a pattern. */
function asAscii(code: string): string {
  return code.replace(/[\x80-\uffff]/g, escaped);
}

function escaped(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** A key is written out in the code, or is a written start such as `audit.` with a variable after it. */
export function withUsedTexts(bundle: string): string {
  const literals = new Set(bundle.match(/(?<=["`])[a-z]\w*\.[\w.-]+(?=["`])/g));
  const starts = [...new Set(bundle.match(/(?<=`)[a-z]\w*\.[\w.-]*(?=\$\{)/g))];
  const used = Object.entries(english).filter(([key]) =>
    literals.has(key) || starts.some((start) => key.startsWith(start))
  );
  return asAscii(bundle.replaceAll(`"${STAND_IN}"`, () => `(${JSON.stringify(Object.fromEntries(used))})`));
}
