import assert from "node:assert/strict";
import * as fc from "fast-check";
import shapes from "../policy/secrets.json" with { type: "json" };
import { Mask } from "../src/guard/mask.ts";
import { ORDINARY, TOKENS } from "./support/token_shapes.ts";

const mask = new Mask(shapes);
const shows = (text, secret) =>
  secret.split("\n").some((line) => [line.slice(0, 8), line.slice(-8)].some((part) => text.includes(part)));

function inPieces(text, sizes) {
  const stream = mask.stream();
  let masked = "";
  for (let at = 0, turn = 0; at < text.length; turn++) {
    masked += stream.push(text.slice(at, at += sizes[turn % sizes.length]));
  }
  return masked + stream.end();
}

Deno.test("every common form is masked: bare, coloured, and inside JSON text", () => {
  for (const { name, text, secret } of TOKENS) {
    for (
      const form of [
        `found ${text} here`,
        `\x1b[01;31m\x1b[K${text} \x1b[m`,
        JSON.stringify({ stdout: `a\n${text}\n` }),
      ]
    ) {
      assert(!shows(mask.text(form), secret), `${name}: ${mask.text(form)}`);
    }
  }
});

Deno.test("ordinary words, hashes, ids and code are left alone", () => {
  assert.equal(mask.text(ORDINARY), ORDINARY);
  assert.deepEqual(mask.value({ Contraseña: "x", user: "ana", max_tokens: "5" }), {
    Contraseña: "[redacted]",
    user: "ana",
    max_tokens: "5",
  });
});

Deno.test("however output is cut into pieces, it is masked as if it were whole", async () => {
  const part = fc.oneof(fc.constantFrom(...TOKENS.map(({ text }) => text), ORDINARY, "😀", "\n"), fc.string());
  const sizes = fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1 });
  await fc.assert(
    fc.property(
      fc.array(part),
      sizes,
      (parts, sizes) => assert.equal(inPieces(parts.join(" "), sizes), mask.text(parts.join(" "))),
    ),
    { seed: 1, numRuns: 400 },
  );
});

Deno.test("a line with no end is passed on in parts, and a secret anywhere in it is still masked", () => {
  const line = TOKENS.filter(({ text }) => !text.includes("\n")).map(({ text }) => `${text} ${"word ".repeat(99)}`)
    .join("").repeat(40);
  assert(mask.stream().push(line).length > line.length / 2);
  for (const size of [997, 4096, 65_536]) assert.equal(inPieces(line, [size]), mask.text(line));
});
