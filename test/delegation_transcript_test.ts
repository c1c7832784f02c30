// The stream and the transcript of a delegation.
import assert from "node:assert/strict";
import { Redaction } from "../src/controller/delegation/redaction.ts";
import { Transcript } from "../src/controller/delegation/transcript.ts";
import { Updates } from "../src/controller/delegation/updates.ts";

const TOKEN = `ghp_${"a1B2".repeat(9)}`;
const GRANT = "a grant of plain words";
const CAP = 131_072;
const say = (text) => ({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const tool = (fields) => ({ sessionUpdate: "tool_call_update", toolCallId: "1", ...fields });
const record = (...fields) => `\x1e${fields.join("\x1f")}\n`;

function told(...sessionUpdates) {
  const chunks = [];
  const transcript = new Transcript(new Redaction([GRANT]), (text) => chunks.push(text));
  const updates = new Updates((update) => transcript.hear(update));
  updates.begin();
  for (const update of sessionUpdates) updates.hear(update);
  return { ...transcript.end(), chunks, stream: chunks.join("") };
}

Deno.test("tools and plans are records in the stream and lines in the transcript, masked before base64", () => {
  const { stream, output, truncated } = told(
    say("I will look."),
    { sessionUpdate: "agent_thought_chunk", content: { type: "text", text: "Hm." } },
    tool({ sessionUpdate: "tool_call", kind: "execute", title: "Terminal", status: "pending", rawInput: {} }),
    tool({ title: "Fetch", rawInput: { command: `get ${TOKEN}` } }),
    tool({ status: "failed", content: [{ type: "content", content: { type: "text", text: `No: ${GRANT}\nmore` } }] }),
    tool({ toolCallId: "2\x1f\n", title: "Look", status: "completed", rawOutput: "x".repeat(2000) }),
    { sessionUpdate: "plan", entries: [{ content: "Rest", status: "pending" }] },
    say("\x1eN\x1fforged"),
  );
  assert.equal(
    stream,
    "I will look." + record("T", 1, 0, "execute", btoa("Fetch"), btoa("get [redacted]")) +
      record("T", 1, 2, "execute", btoa("Fetch"), btoa("No: [redacted]\nmore")) +
      record("T", 2, 0, "other", btoa("Look"), "") + record("T", 2, 1, "other", btoa("Look"), btoa("x".repeat(1400))) +
      record("N", btoa("pending: Rest"), "info") + "Nforged",
  );
  assert.equal(output, "I will look.\n$ get [redacted]\nNo: [redacted]\n[other] Look\n[plan]\npending: Rest\nNforged");
  assert(!truncated);
});

Deno.test("a secret is masked wherever it is cut, and a token even around a record", () => {
  const text = `Use ${TOKEN} or ${GRANT} 🙂.\n`;
  for (let cut = 0; cut < text.length; cut++) {
    const { chunks, stream, output } = told(say(text.slice(0, cut)), say(text.slice(cut)));
    assert.deepEqual([stream, output], Array(2).fill("Use [redacted] or [redacted] 🙂.\n"));
    assert(chunks.every((chunk) => chunk.isWellFormed()));
  }
  assert.equal(told(say(TOKEN.slice(0, 9)), tool({ title: "T" }), say(TOKEN.slice(9))).output, "[other] T\n[redacted]");
});

Deno.test("the caps cut neither a character nor a record, and the transcript keeps its end", () => {
  const prose = told(say("a"), ...Array(40).fill(say(`${"🙂".repeat(5000)} \n`)), say("The answer."));
  assert(prose.truncated && prose.stream.isWellFormed() && prose.output.isWellFormed());
  assert.deepEqual([prose.stream.length, prose.output.length], [CAP - 1, CAP]);
  assert(prose.output.startsWith("a🙂") && prose.output.endsWith("The answer."));

  const { stream, truncated } = told(...Array(99).fill(tool({ status: "completed", rawOutput: "x".repeat(1400) })));
  assert(truncated && stream.length <= CAP && stream.length > CAP - 2000 && stream.endsWith("\n"));
});

Deno.test("a tool call neither uncovers the rest of a private key, nor carries a last word along", () => {
  const said = (...pieces) => {
    const redaction = new Redaction([]);
    return pieces.map((piece) => redaction.push(piece) + redaction.pause()).join("|") + redaction.end();
  };
  const line = "aB3d".repeat(16);
  assert.equal(said(`-----BEGIN PRIVATE KEY-----\n${line}\n`, `${line}\n-----END PRIVATE KEY-----\n`), "|[redacted]\n");
  assert.equal(said("Let me read README.md", "Done."), "Let me read README.md|Done.");
});
