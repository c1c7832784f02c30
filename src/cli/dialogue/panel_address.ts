/** With a fresh one-time token. Undefined when the built-in desktop is not running, or does not answer. */
export async function panelAddress(home: string): Promise<string | undefined> {
  const { askStatus } = await import("../../desktop/owner.ts");
  return (await askStatus(home, "status").catch(() => undefined))?.panel;
}
