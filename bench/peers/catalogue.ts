import { TOOLS } from "../../src/desktop/tools/catalogue.ts";

const SUBJECTS = [
  "browser",
  "ssh",
  "package",
  "service",
  "audio",
  "recording",
  "snapshot",
  "widget",
  "printer",
  "tunnel",
];
const ACTIONS = ["list", "start", "stop", "inspect", "create", "remove", "export", "rename"];

/**
 * A `tools/list` result: the file that BENCH_CATALOGUE names, or else the built-in desktop's tools made up to `size`
 * with others as wordy as a large desktop's.
 */
export function benchCatalogue(size: number): { tools: object[] } {
  const file = Deno.env.get("BENCH_CATALOGUE");
  if (file) return JSON.parse(Deno.readTextFileSync(file));
  const tools = [...TOOLS.values()].map(({ listing }) => listing);
  for (let n = 0; tools.length < size; n++) {
    const [subject, action] = [
      SUBJECTS[n % SUBJECTS.length],
      ACTIONS[Math.floor(n / SUBJECTS.length) % ACTIONS.length],
    ];
    const properties = {
      id: { type: "string", description: `which ${subject}, as the list gives it` },
      timeout_ms: { type: "integer", description: "how long to wait before giving up" },
    };
    tools.push({
      name: `${subject}_${action}_${n}`,
      description:
        `Use this to ${action} a ${subject}. It answers with the state of the ${subject} afterwards, as JSON, ` +
        `and fails with a reason when there is no such ${subject} or it is busy. Prefer it to doing the same by hand, ` +
        "since it waits for the change to take effect and reports what it saw.",
      inputSchema: { type: "object", properties, required: ["id"] },
    });
  }
  return { tools };
}
