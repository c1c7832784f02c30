import type { Arguments, BuiltIn } from "../built_in.ts";

export const SMALL = {
  ...{ windows: 1, typed: 20, pasted: 100, elements: 40, fields: 2, tabs: 1, actions: 2, bytes: 1000, files: 10 },
  ...{ lines: 10, processes: 1, calls: 10, tools: 121, skills: 5, memories: 5, checks: 1 },
};
export type Sizes = typeof SMALL;
export const LARGE: Sizes = {
  ...{ windows: 50, typed: 10_000, pasted: 100_000, elements: 20_000, fields: 50, tabs: 20, actions: 50 },
  ...{ bytes: 10_000_000, files: 10_000, lines: 10_000, processes: 500, calls: 2000 },
  ...{ tools: 1000, skills: 500, memories: 500, checks: 20 },
};

/** A tool's name, perhaps followed by a comma and a remark. `before` is not timed, and nor is making the arguments. */
export type Row = [label: string, args?: Arguments | (() => Promise<Arguments> | Arguments), before?: () => unknown];

/** Furnishes a fresh desktop, and gives the calls to time there, in order. */
export type Scene = (desktop: BuiltIn, sizes: Sizes) => Promise<Row[]>;

/** Milliseconds, by the row's label. */
export type Times = Map<string, number>;
