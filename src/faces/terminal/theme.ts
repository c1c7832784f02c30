import dark from "../../../themes/dark.json" with { type: "json" };
import light from "../../../themes/light.json" with { type: "json" };

export type Role = keyof typeof dark;
/** Each colour is `#rrggbb`, or a number in the terminal's palette. */
export type Theme = Record<Role, string | number>;

export const BUILT_IN_THEMES: Record<"dark" | "light", Theme> = { dark, light };
