// What the browser keeps for the page. A browser may refuse to keep anything, and the page works without.
type Name = "theme" | "language" | "draft";

/** A draft belongs to its tab. */
const shelfOf = (name: Name): Storage => name === "draft" ? sessionStorage : localStorage;

export function kept(name: Name): string | undefined {
  try {
    return shelfOf(name).getItem(`warrant.${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function keep(name: Name, value: string | undefined): void {
  try {
    if (value) shelfOf(name).setItem(`warrant.${name}`, value);
    else shelfOf(name).removeItem(`warrant.${name}`);
  } catch {
    // It then lasts until the page is left.
  }
}
