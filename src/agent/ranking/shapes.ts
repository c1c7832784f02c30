// What the literal parts of a goal imply in any language: whoever types a URL wants something done with a page.

const SHAPES: [RegExp, string[]][] = [
  [/https?:\/\/|www\.|(?:^|\s)[\w.-]{1,60}\.(?:com|org|net|io|dev|gov|edu|es|br|pt|mx|ar)\b/, ["navigate", "page"]],
  [/\b(?:rtmps?|srt):\/\//, ["stream"]],
  [/\w@[\w-]+\.(?:com|org|net|io|es|br|pt|mx|ar)\b/, ["email"]],
  [/\w@\w|\b\d{1,3}\.\d{1,3}\.\d{1,3}\.\d|\w\.(?:local|lan|internal)\b/, ["remote", "connect"]],
  [/\w\.(?:txt|md|log|pdf|csv|json|ya?ml|toml|conf|cfg|ini|env|xml|html|docx?|xlsx?|zip|gz|png|jpg|py|[jt]s|sh)\b/, [
    "file",
  ]],
  [/(?:^|\s)(?:~|\.{1,2})?\/[\w.]|\b[a-z]:\\/, ["file", "directory"]],
  [/\b(?:ctrl|control|alt|shift|super|cmd|win)[ ]?[+-]|\bf\d\d?\b/, ["key"]],
  [/`|\s--?[a-z]|\s\|\s|&&|\$\(/, ["command", "run"]],
  [/\bselect\s.{1,200}\sfrom\s|\binsert into\s|\bgroup by\s/, ["query"]],
  [/\b(?:document|window)\.[a-z]/, ["javascript"]],
  [/\b[a-z]{2,8}-\d+\b/, ["issue"]],
  [/(?:^|\s)[a-z][\w-]{0,40}\/[a-z][\w.-]*(?:\s|$)/, ["repository"]],
  [/#\d/, ["issue", "pr"]],
  [/(?:^|\s)#[a-z]/, ["channel", "element"]],
  [/\d ?(?:[x\xd7]|by|por) ?\d/, ["resize", "resolution"]],
  [/\d\d ?, ?\d\d|\bx ?[=:]? ?\d/, ["position"]],
  [/\d ?%/, ["percent"]],
  [/\d ?[ap]m\b|\b\d\d?[:h]\d\d\b/, ["event", "time"]],
  [/[$\u20ac\xa3] ?\d|\d ?(?:[$\u20ac]|usd|eur|brl)/, ["payment"]],
];

/** One list of concepts for each shape that the folded goal holds. */
export function impliedConcepts(goal: string): string[][] {
  // Compiling the patterns takes longer than the rest of the reading, and most goals are only words.
  if (!/[\d@#%`|&$/\\+-]|\.\w/.test(goal)) return [];
  return SHAPES.filter(([shape]) => shape.test(goal)).map(([, concepts]) => concepts);
}
