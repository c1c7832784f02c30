import hooks from "../../../policy/hooks.json" with { type: "json" };

export const HOOKS = hooks;

/** `pattern` is one of the policy's. */
export function fits(pattern: string, text: string): boolean {
  return new RegExp(pattern, "im").test(text);
}
