import english from "../../lang/en.json" with { type: "json" };

export type TextKey = keyof typeof english;
export type TextValues = Record<string, string | number>;
export type Texts = Record<TextKey, string>;

let chosen: Texts | undefined;

/** The interface text for `key`, with each `{placeholder}` filled from `values`. */
export function t(key: TextKey, values: TextValues = {}): string {
  return (chosen ?? english)[key].replace(
    /\{(\w+)\}/g,
    (placeholder, name: string) => String(values[name] ?? placeholder),
  );
}

/** Undefined stands for English. A Worker is handed its monitor's choice, so only the monitor holds every language. */
export function chosenTexts(): Texts | undefined {
  return chosen;
}

export function chooseTexts(texts: Texts | undefined): void {
  chosen = texts;
}

export function isYes(typed: string): boolean {
  return ["y", "yes", ...t("ask.yesWords").split(" ")].includes(typed.trim().toLowerCase());
}
