// Matching a phrase against text that a screen shows.

/** OCR cannot tell the members of each group apart. */
const LOOK_ALIKE = ["il1|!", "o0", ".,", ":;", "'‘’`", '"“”', "-–—"];

/** Whatever the case, and however the words are spaced or wrapped. */
export function exactly(phrase: string): RegExp {
  return new RegExp(phrase.trim().split(/\s+/).map(RegExp.escape).join("\\s+"), "giu");
}

/** For text that has been through `unaccented`. OCR also loses underscores, and adds spaces around punctuation. */
export function asOcrReads(phrase: string): RegExp {
  const pattern = (sign: string): string => {
    const group = LOOK_ALIKE.find((group) => group.includes(sign.toLowerCase()));
    const one = group ? `[${RegExp.escape(group)}]` : RegExp.escape(sign);
    return sign === "_" ? "[_ ]{1,2}" : /[\p{L}\p{N}]/u.test(sign) ? one : `${one} ?`;
  };
  const words = unaccented(phrase).trim().split(/\s+/).map((word) =>
    [...word].map(pattern).join("").replace(/ \?$/, "")
  );
  return new RegExp(words.join(" "), "giu");
}

/** Of the same length, so that positions still hold. */
export function unaccented(text: string): string {
  return text.replace(/[\u00c0-\u024f]/g, (letter) => letter.normalize("NFD")[0]!);
}

/** Where `text` is most like `phrase`, if at most a quarter of it would have to change. */
export function nearest(phrase: string, text: string): { from: number; to: number } | undefined {
  const wanted = phrase.toLowerCase();
  let column = Array.from({ length: wanted.length + 1 }, (_, edits) => ({ edits, from: 0 }));
  let best: { edits: number; from: number; to: number } | undefined;
  for (let at = 0; at < text.length; at++) {
    const next = [{ edits: 0, from: at + 1 }];
    const letter = text[at]!.toLowerCase();
    for (let index = 0; index < wanted.length; index++) {
      const [both, extra, missing] = [column[index]!, column[index + 1]!, next[index]!];
      const cheapest = [both, extra, missing].reduce((a, b) => b.edits < a.edits ? b : a);
      next.push(wanted[index] === letter ? both : { edits: cheapest.edits + 1, from: cheapest.from });
    }
    column = next;
    if (column.at(-1)!.edits < (best?.edits ?? Math.floor(wanted.length / 4) + 1)) {
      best = { ...column.at(-1)!, to: at + 1 };
    }
  }
  return best;
}
