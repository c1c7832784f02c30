// Help, and completions in the real shells.
import assert from "node:assert/strict";
import english from "../lang/en.json" with { type: "json" };
import spanish from "../lang/es.json" with { type: "json" };
import portuguese from "../lang/pt.json" with { type: "json" };
import { COMMANDS } from "../src/cli/commands.ts";
import { FakeSarah, pairWith } from "./support/fake_sarah.ts";
import { Scratch, WARRANT } from "./support/scratch.ts";
import { ctrl, KEYS, Screen } from "./support/screen.ts";

Deno.test("every command's help has an example of it, with only flags that it takes, in every language", async () => {
  await using s = new Scratch();
  for (const [name, { flags }] of Object.entries(COMMANDS).filter(([name]) => name !== "steward")) {
    for (const [texts, word] of [[english, "Example"], [spanish, "Ejemplo"], [portuguese, "Exemplo"]]) {
      const [, example] =
        new RegExp(`^${word}: (?:.*[|&] )?warrant ${name}( .*|$)`, "m").exec(texts[`help.${name}.usage`]) ??
          assert.fail(`${name} has no ${word}`);
      for (const [, flag] of example.split(" -- ")[0].matchAll(/ --([\w-]+)/g)) assert(flags.includes(flag), example);
    }
  }
  assert.match((await s.warrant(["costs", "--help"])).stdout, /^Example: warrant costs/m);
});

Deno.test("the examples that save a file run as written in a new home", async () => {
  await using s = new Scratch();
  Deno.symlinkSync(WARRANT, `${s.dir}/bin/warrant`);
  pairWith(s, new FakeSarah(s));
  const saved = {
    completions: ["fish/completions/warrant.fish", /^complete -c warrant /m],
    up: ["systemd/user/warrant.service", /^ExecStart=.* "up"/m],
  };
  for (const [name, [path, content]] of Object.entries(saved)) {
    const [, example] = /^Example: (.*)/m.exec((await s.warrant(["help", name])).stdout);
    const { code, stderr } = await s.warrant(["-c", example], { program: "sh" });
    assert.equal(code, 0, stderr);
    assert.match(Deno.readTextFileSync(`${s.userHome}/.config/${path}`), content);
  }
});

Deno.test("completions asks for a shell that it knows", async () => {
  await using s = new Scratch();
  for (const words of [[], ["csh"], ["constructor"]]) {
    const { code, stdout, stderr } = await s.warrant(["completions", ...words]);
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, /bash, zsh and fish/);
  }
});

/** What is typed before the tab key, and what that adds. */
const COMPLETED = [
  ["hist", "ory"],
  ["--language es hist", "ory"],
  ["help chec", "kpoint"],
  ["desktop --root project rest", "ore"],
  ["hook install cl", "aude-code"],
  ["completions z", "sh"],
  ["run --max-c", "ost"],
  ["--no-d", "esktop"],
  ["history --r", "equest"],
  ["exec --allow cu", "rated"],
  ["exec --allow=cu", "rated"],
  ["exec --root proj", "ect/"],
  ["verify --receipt rec", "eipt.json"],
];

/** Each sets itself up as docs/install.md says. */
const SHELLS = {
  bash: (s) => ["--rcfile", s.file("rc", "PS1='ready> '; source <(warrant completions bash)")],
  zsh: (s) => {
    s.file("user/.zshrc", "PS1='ready> '; autoload -U compinit; compinit -u; source <(warrant completions zsh)");
    return ["--no-globalrcs"];
  },
  fish: () => [
    "--no-config",
    "--init-command",
    `function fish_prompt; echo 'ready> '; end; set fish_autosuggestion_enabled 0
      warrant completions fish --language pt | source`,
  ],
};

for (const [shell, setUp] of Object.entries(SHELLS)) {
  Deno.test(`${shell} completes commands, their words, flags and values`, async () => {
    await using s = new Scratch();
    Deno.symlinkSync(WARRANT, `${s.dir}/bin/warrant`);
    for (const name of ["project/a", "projections.txt", "receipt.json"]) s.file(name, "");
    const screen = new Screen(s, setUp(s), {
      program: shell,
      env: { LANG: "C.UTF-8", XDG_RUNTIME_DIR: s.dir, TMPDIR: s.dir },
    });
    const showsLine = (line) => screen.until(() => screen.rows.includes(`ready> ${line}`.trim()), line);
    for (const [typed, added] of COMPLETED) {
      await showsLine("");
      await screen.press(`warrant ${typed}`, KEYS.tab);
      await showsLine(`warrant ${typed}${added}`);
      await screen.press(ctrl("u"));
    }
    await screen.send("exit 0");
    await screen.shows("[exit 0");
  });
}
