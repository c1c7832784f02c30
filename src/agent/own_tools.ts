// The tools that the runtime answers itself.
import type { JsonObject, Tool } from "../mcp/catalogue.ts";

const TEXT = { type: "string" };

function ownTool(name: string, description: string, properties: JsonObject, isReadOnly = true): Tool {
  const inputSchema = { type: "object", properties, required: Object.keys(properties).slice(0, 1) };
  return { name, description, inputSchema, isReadOnly, isDangerous: false, requiresControl: false };
}

export const TOOL_SEARCH: Tool = ownTool(
  "tool_search",
  "Finds tools by name or by what they do, and gives their arguments.",
  { query: TEXT },
);

export const CALL_TOOL: Tool = ownTool("call_tool", "Calls any tool that is not declared here.", {
  name: TEXT,
  arguments: { type: "object" },
});

export const SKILL_READ: Tool = ownTool("skill_read", "Reads a skill, or a file that the skill names.", {
  name: TEXT,
  file: TEXT,
});

/** It changes nothing itself: each of the sub-agent's calls is judged as the model's own would be. */
export const DELEGATE: Tool = ownTool(
  "delegate",
  "Gives a task to a sub-agent, which sees only the task, and returns its answer. Several in one reply work side by side.",
  { task: { type: "string", minLength: 1 } },
);

export const REMEMBER: Tool = ownTool(
  "remember",
  "Keeps one short fact for later runs. Only when your owner asks you to remember it.",
  { fact: { type: "string", minLength: 1 } },
  false,
);

/** For a face that has a person and no desktop. */
export const ASK_HUMAN: Tool = ownTool("ask_human", "Asks your owner a question, and waits for the answer.", {
  question: { type: "string", minLength: 1 },
  options: { type: "array", items: TEXT },
});

export const FINISH: Tool = ownTool(
  "finish",
  "Ends the run if every check passes. Warrant calls each check's read-only tool and tests the text. " +
    "A check may instead repeat your last command, if nothing changed since: its output is tested.",
  {
    answer: { type: "string", minLength: 1 },
    checks: {
      type: "array",
      items: {
        type: "object",
        properties: {
          claim: TEXT,
          tool: TEXT,
          arguments: { type: "object" },
          contains: TEXT,
          absent: TEXT,
          matches: { type: "string", description: "regex" },
        },
        required: ["claim", "tool"],
      },
    },
  },
);
