export const LIMITS = {
  /** Files and folders that count. */
  entries: 1_000_000,
  /** A larger file is known by its stamp, and is not read. */
  hashedBytes: 1 << 30,
  /** The ignore rules of a baseline, without their comments. */
  ruleCharacters: 1 << 20,
  /** Tracked files that a rule matches, as a baseline lists them. Any others count for as long as git tracks them. */
  trackedPaths: 1000,
  gitFileBytes: 1 << 29,
};
