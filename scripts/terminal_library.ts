// pi-tui is written for Node. In the terminal's Worker it gets no environment, and none of Node's modules.
import * as esbuild from "esbuild";

const LIBRARY = /pi-tui\/dist\/.*\.js$/;

/** All that the parts in use ask of Node. */
const HOST = `
export const process = { env: {}, platform: "linux", nextTick: (work) => queueMicrotask(work), on() {}, off() {} };
export const Buffer = { isBuffer: () => false };
export const performance = globalThis.performance;
export class EventEmitter {
  #listeners = {};
  on(name, listener) { this.#listeners[name] = listener; }
  emit(name, value) { this.#listeners[name]?.(value); }
}`;

/** Formulas are shown as they were written, since `$5 and $6` is seldom one. */
const NO_FORMULAS = "export function renderLatex() {}";

/** V8 expands a Unicode property as it parses a literal, and ICU loads its rules with the first segmenter. */
const COSTLY_CONSTANT = /^((?:export )?const \w+ = )(\/.*\\p\{.*\/v|new Intl\.Segmenter\(.*\));$/gm;

function onFirstUse(_: string, declaration: string, value: string): string {
  const [method, made] = value.startsWith("/")
    ? [undefined, `new RegExp(${JSON.stringify(value.slice(1, -2))}, "v")`]
    : ["segment", value];
  const methods = (method ? [method] : ["test", "[Symbol.replace]"])
    .map((name) => `${name}(...given) { return (this.made ??= ${made})${name.replace(/^\w/, ".$&")}(...given); }`);
  return `${declaration}{ ${methods.join(", ")} };`;
}

export const TERMINAL_LIBRARY: esbuild.Plugin = {
  name: "terminal-library",
  setup(build): void {
    build.onResolve({ filter: /^(node:|(events|child_process|fs|os|path)$|\.)/ }, ({ path, importer, resolveDir }) => {
      if (!LIBRARY.test(importer)) return undefined;
      if (path.startsWith(".")) return { path: Deno.realPathSync(`${resolveDir}/${path}`), sideEffects: false };
      return { path: /host|events|perf_hooks/.test(path) ? "host" : "absent", namespace: "pi-tui", sideEffects: false };
    });
    build.onLoad(
      { filter: /./, namespace: "pi-tui" },
      ({ path }) => ({ contents: path === "host" ? HOST : "module.exports = {};" }),
    );
    build.onLoad({ filter: LIBRARY }, ({ path }) => ({
      contents: path.endsWith("/latex.js") ? NO_FORMULAS : `import { Buffer, process } from "node:host";\n` +
        Deno.readTextFileSync(path).replace(COSTLY_CONSTANT, onFirstUse),
    }));
  },
};
