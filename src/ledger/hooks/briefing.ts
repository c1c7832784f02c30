// What a model is told at the start of a session.

const BRIEFING = `This project uses Warrant's evidence ledger: work that changes files is done only once it is proven.
There are four operations. Call the MCP tool \`sentinel\` with \`operation\`, or pipe the JSON to \`warrant OPERATION --json\`.
1. assess, before you edit: {"summary":"…","task_kind":"bugfix|feature|refactor|docs|release","claims":[{"text":"…","kind":"behavioral_fact","materiality":"critical"}],"criteria":[{"id":"tests","text":"the suite passes","check":{"argv":["npm","test"]}}]}. Keep its run_id, and pass it to the others.
2. checkpoint, to have Warrant run checks and read files: {"run_id":"…","run_checks":["tests"],"evidence":[{"claim":"c1","kind":"file","path":"…"},{"claim":"c1","kind":"check","criterion":"tests"}],"claims":[{"id":"c1","status":"supported"}]}. Only checks that Warrant runs count. For a bugfix or a feature, run yours before the change too, so that it is seen to fail. Any later edit makes a pass stale.
3. verify lists the gaps.
4. close verifies and signs off. When you say that you are done, your open runs are verified and closed for you.
A command that is hard to undo (recursive delete, force push, hard reset, publish, deploy, dropping data, sudo) needs a proven run and a checkpoint with "risk":{"action":"the exact command","intent":"…","blast_radius":"…","safety_case":"…"}.
Do not repeat a failed command unchanged. Never use --operator or touch Warrant's home. You may always stop to ask a question, or to say that you are not done.`;

export function briefing(runs: string[]): string {
  return runs.length > 0 ? `${BRIEFING}\nThis session's runs: ${runs.join(", ")}.` : BRIEFING;
}
