// What the build does to keep start-up short. Each saving was measured on a run's way to its first request.
import { resolve } from "node:path";
import * as esbuild from "esbuild";

/**
 * Runs first in every bundle. Deno reads the whole bundle to format the first stack trace (5 ms), and Warrant shows none.
 * zod would compile a parser for each shape (4 ms), and most are used once.
 */
export const PRELUDE = "Error.stackTraceLimit = 0; globalThis.__zod_globalConfig = { jitless: true };";

/** The SDK's default validator takes 6 ms to load and generates code, and Warrant validates with the other one. */
const LIGHTER_VALIDATOR: esbuild.Plugin = {
  name: "lighter-validator",
  setup: (build) =>
    build.onLoad({ filter: /validation\/ajv-provider\.js$/ }, () => ({
      contents: `export { CfWorkerJsonSchemaValidator as AjvJsonSchemaValidator } from "./cfworker-provider.js";`,
    })),
};

/** A bundle's imports are all loaded at its start, and this one would cost every command 6 ms. */
const LAZY_PATH_MODULE: esbuild.Plugin = {
  name: "lazy-path-module",
  setup(build): void {
    build.onResolve({ filter: /^node:path$/ }, ({ path }) => ({ path, namespace: "lazy" }));
    build.onLoad(
      { filter: /./, namespace: "lazy" },
      ({ path }) => ({ contents: `module.exports = process.getBuiltinModule("${path}");` }),
    );
  },
};

const ON_FIRST_USE = `function onFirstUse(build) {
  let built;
  return new Proxy({}, { get: (_, key) => (built ??= build())[key], has: (_, key) => key in (built ??= build()) });
}`;
/** As esbuild prints them, only a top-level statement starts a line with a letter. */
const STATEMENT_START = /^(?=[a-z])/m;
const SCHEMA_DECLARATION = /^const (\w+Schema) = (.*);\n$/s;

/** The SDK builds the schemas of the whole protocol as it loads (12 ms), and a run needs a dozen. */
const LAZY_PROTOCOL_SCHEMAS: esbuild.Plugin = {
  name: "lazy-protocol-schemas",
  setup: (build) =>
    build.onLoad({ filter: /@modelcontextprotocol\/sdk\/dist\/esm\/types\.js$/ }, async ({ path }) => {
      const { code } = await esbuild.transform(Deno.readTextFileSync(path), { format: "esm" });
      const statements = code.split(STATEMENT_START)
        .map((statement) => statement.replace(SCHEMA_DECLARATION, "const $1 = /* @__PURE__ */ onFirstUse(() => $2);"));
      return { contents: ON_FIRST_USE + statements.join("") };
    }),
};

/** Loading a module of ours does nothing but declare, so one whose exports are not used can be left out whole. */
const UNUSED_MODULES: esbuild.Plugin = {
  name: "unused-modules",
  setup: (build) =>
    build.onResolve(
      { filter: /^\.\.?\/.*\.ts$/ },
      ({ path, resolveDir, kind }) =>
        kind === "import-statement" ? { path: resolve(resolveDir, path), sideEffects: false } : undefined,
    ),
};

export const START_UP_PLUGINS: esbuild.Plugin[] = [
  UNUSED_MODULES,
  LIGHTER_VALIDATOR,
  LAZY_PATH_MODULE,
  LAZY_PROTOCOL_SCHEMAS,
];
