// The programs that some tools need, and whether this machine has them.

export type Need = "accessibility" | "browser" | "ocr" | "recording";
/** The path of the program that meets each need, as the sandbox sees it. */
export type Found = Partial<Record<Need, string>>;

let found: Found = {};

/** The server cannot look for itself, so its monitor does, once. */
export function usePrograms(programs: Found): void {
  found = programs;
}

/** Undefined when it is missing. */
export function programFor(need: Need): string | undefined {
  return found[need];
}
