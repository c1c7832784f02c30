// The goals and the tools that suit them are model-labelled.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import en from "../lang/vocabulary/en.txt" with { type: "text" };
import es from "../lang/vocabulary/es.txt" with { type: "text" };
import pt from "../lang/vocabulary/pt.txt" with { type: "text" };
import { Ranking } from "../src/agent/ranking.ts";

const tool = (name, description = "", inputSchema = {}) => ({ name, description, inputSchema });
const rank = (tools, goal) => new Ranking(tools).rank(goal).map(({ name }) => name);

const TOOLS = [
  tool("list_files", "Lists the files in a directory."),
  tool("delete_file", "Deletes a file."),
  tool("calendar.createEvent", "Creates an event."),
  tool("send-email", "Sends an email."),
  tool("HomeTurnOff", "Turns a device off."),
  tool("create_refund", "Refunds a payment."),
  tool("navigate", "Loads a URL in the browser."),
  tool("press_key", "Presses a key."),
  tool("ssh_connect", "Connects to a remote host."),
  tool("run_command", "Runs a shell command."),
  tool("search_code", "Searches source code."),
  tool("calibrate", "Calibrates the spectrometer."),
];

function assertLeads(goalsByTool) {
  for (const [name, goals] of Object.entries(goalsByTool)) {
    for (const goal of goals) assert.equal(rank(TOOLS, goal)[0], name, goal);
  }
}

Deno.test("everyday words find a tool in three languages, whatever the style of its name", () =>
  assertLeads({
    delete_file: ["get rid of old.txt", "bórrame ese archivo", "exclua esse arquivo"],
    "calendar.createEvent": ["book a meeting", "agenda una reunión", "marca uma reunião", "marca uma reuniao"],
    HomeTurnOff: ["switch the fan off", "apaga el ventilador", "desliga o ventilador"],
    create_refund: ["she wants her money back", "devuélvele el pago", "estorna o pagamento"],
    search_code: ["que busque esa función"],
  }));

Deno.test("addresses, keys and command lines speak for themselves", () =>
  assertLeads({
    navigate: ["https://example.org/a"],
    press_key: ["ctrl+shift+t"],
    ssh_connect: ["ana@192.0.2.7"],
    run_command: ["frobnicate --all"],
  }));

Deno.test("slips of the finger and cognates that no vocabulary lists are understood", () =>
  assertLeads({
    create_refund: ["refnud", "un rembolso"],
    calibrate: ["la calibración", "o espectrômetro", "spectrometre"],
  }));

Deno.test("a word of two languages is read in the goal's own", () => {
  const tools = [tool("get_color"), tool("get_network")];
  assert.deepEqual(rank(tools, "the red one"), ["get_color"]);
  assert.equal(rank(tools, "la red de mi casa")[0], "get_network");
});

Deno.test("later sentences and the names of parameters count", () => {
  const tools = [
    tool("a", `${"Does a job. ".repeat(20)}Also polishes.`),
    tool("b", "", { properties: { zipCode: {} } }),
  ];
  assert.deepEqual(rank(tools, "polish"), ["a"]);
  assert.deepEqual(rank(tools, "zip"), ["b"]);
});

Deno.test("the tools for one word leave room for another word's", () => {
  const crowd = Array.from({ length: 14 }, (_, at) => tool(`gizmo_${at}`));
  const rivals = Array.from({ length: 14 }, (_, at) => tool(`other_${at}`, "Polishes."));
  assert.ok(rank([...crowd, ...rivals], "polish the gizmo").slice(0, 12).includes("other_0"));
});

Deno.test("a tool that is named outright leads", () =>
  assertLeads({
    "send-email": ["delete the file, then send-email"],
    "calendar.createEvent": ["list the files in the directory with `calendar.createEvent`."],
  }));

Deno.test("tools that do not match are left out", () => {
  for (const goal of ["", "the of and", "zzzz qqqq", "constructor"]) assert.deepEqual(rank(TOOLS, goal), []);
  assert.deepEqual(rank([], "delete a file"), []);
});

Deno.test("one tool is found among thousands, beside huge descriptions and in a huge goal", () => {
  const crowd = Array.from({ length: 5000 }, (_, at) => tool(`thing_${at}`, "Does a job. ".repeat(at < 5 ? 1e5 : 1)));
  assert.equal(rank([...crowd, ...TOOLS], `reembolsa el pago ${"x".repeat(1e6)}`)[0], "create_refund");
  assert.equal(rank(TOOLS, `${"zzzz ".repeat(1e4)} reembolsa el pago`)[0], "create_refund");
});

Deno.test("any text gives each tool at most once, and the same order when asked again", async () => {
  const text = fc.oneof(fc.string(), fc.string({ unit: "binary" }), fc.constantFrom("file", "borra el archivo"));
  const tools = fc.array(fc.tuple(text, text).map(([name, description]) => tool(name, description)));
  await fc.assert(
    fc.property(tools, text, (tools, goal) => {
      const ranking = new Ranking(tools);
      const ranked = ranking.rank(goal);
      assert.equal(new Set(ranked.filter((found) => tools.includes(found))).size, ranked.length);
      assert.deepEqual(ranking.rank(goal), ranked);
    }),
    { seed: 1 },
  );
});

Deno.test("the vocabulary is written as it is looked up", () => {
  for (const text of [en, es, pt]) {
    const lines = text.split("\n").filter((line) => line && !line.startsWith("#"));
    assert.deepEqual(lines.filter((line) => !/^(@[a-z]+|[a-z]+( [a-z>]+)*:)( [a-z0-9_]+)*$/.test(line)), []);
    const concepts = lines.filter((line) => !line.startsWith("@")).map((line) => line.split(/[ :]/)[0]);
    assert.deepEqual(concepts.filter((concept, at) => concepts.indexOf(concept) !== at), []);
  }
});
