const TOKEN = /\\[^]|'([^']*)'|"((?:[^"\\]|\\[^])*)"|[ \t]{0,99}(&&|\|[|&]?|;+|\n)[ \t]*|[ \t]+/g;
const LONGEST = 65_536;

/** One spelling for texts that differ only in spacing or needless quotes. Texts that mean different things stay apart. */
export function normalisedCommand(command: string): string {
  // In these, quotes nest or mean nothing, so spacing may be content.
  if (command.length > LONGEST || /<<|\$[(']|`/.test(command)) return command.trim();
  return command.trim().replace(TOKEN, (token, single, double, operator) => {
    if (operator) return operator === "\n" ? operator : ` ${operator} `;
    const literal = single ?? (/[$\\']/.test(double ?? "$") ? undefined : double);
    if (literal !== undefined) return /^[\w@%+:./-]+$/.test(literal) ? literal : `'${literal}'`;
    return /^[ \t]/.test(token) ? " " : token;
  }).trim();
}
