// Seeded, so a failure comes back on every run, shrunk to its smallest edit.
import assert from "node:assert/strict";
import { runInNewContext } from "node:vm";
import * as fc from "fast-check";
import { PARSERS } from "./support/parsers.ts";

const SEED = 20_270_102;
/** At this length a linear parser needs a few hundredths of a second, and those that were quadratic needed a minute. */
const LONG = 400_000;
const PATIENCE_MS = 30_000;

/** Interrupts a parser that hangs, even inside a regular expression. */
const bounded = (work) => runInNewContext("work()", { work }, { timeout: PATIENCE_MS });

async function survives({ read, refusesWith }, text, run = (work) => work()) {
  try {
    await run(() => read(text));
  } catch (error) {
    if (!(refusesWith && error instanceof refusesWith) || /call stack|Invalid \w+ length/.test(error.message)) {
      throw error;
    }
  }
}

const edited = (sample, edits) =>
  edits.reduce((text, [at, cut, piece]) => text.slice(0, at) + piece + text.slice(at + cut), sample);

for (const [name, parser] of Object.entries(PARSERS)) {
  const { sample, pieces, gives, onceSlow = [] } = parser;
  const place = fc.nat(sample.length);

  Deno.test(`${name}: any edit is read or refused, and a long run of anything ends`, async () => {
    assert.equal(await parser.read(sample), gives);
    const piece = fc.oneof(fc.constantFrom("", ...pieces), fc.string({ unit: "binary", maxLength: 2 }));
    const edits = fc.array(fc.tuple(place, fc.nat(4), piece), { minLength: 1, maxLength: 6 });
    await fc.assert(fc.asyncProperty(edits, (some) => survives(parser, edited(sample, some))), {
      seed: SEED,
      numRuns: 300,
    });

    const units = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 2 }).map((some) => some.join(""));
    const runs = await fc.sample(fc.tuple(place, units), { seed: SEED, numRuns: 4 });
    for (const [at, unit] of [...onceSlow.map((unit) => [0, unit]), ...runs]) {
      await survives(parser, edited(sample, [[at, 0, unit.repeat(LONG / unit.length)]]), bounded)
        .catch((cause) => assert.fail(`${JSON.stringify(unit)} at ${at}: ${cause.message}`));
    }
  });
}
