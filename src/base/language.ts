import english from "../../lang/en.json" with { type: "json" };

export type TextKey = keyof typeof english;
export type TextValues = Record<string, string | number>;

/** The interface text for `key`, with each `{placeholder}` filled from `values`. */
export function t(key: TextKey, values: TextValues = {}): string {
  return english[key].replace(/\{(\w+)\}/g, (placeholder, name: string) => String(values[name] ?? placeholder));
}
