import assert from "node:assert/strict";
import { parse } from "smol-toml";
import { installedHooks } from "../src/ledger/hooks/install/places.ts";
import { LedgerProject } from "./support/ledger.ts";
import { exists, PROJECT, WARRANT } from "./support/scratch.ts";

const read = (path) => Deno.readTextFileSync(path);
const hook = (p, words, options) => p.warrant(["hook", ...words.split(" ")], { cwd: p.root, ...options });
const pretty = (value, indent) => `${JSON.stringify(value, null, indent)}\n`;

Deno.test("installing for Claude Code keeps the rest, can be repeated, and can be undone", async () => {
  await using p = new LedgerProject();
  const theirs = { matcher: "Bash", hooks: [{ type: "command", command: "/bin/lint hook claude-code" }] };
  const before = [
    pretty({ model: "opus", hooks: { PreToolUse: [theirs] }, permissions: { deny: ["WebFetch"] } }, "\t"),
    pretty({ mcpServers: { other: { command: "x" } }, projects: {} }, 4).replace("{}", "12345678901234567890"),
  ];
  const files = [p.file("dotfiles/settings.json", before[0], 0o644), p.file("user/.claude.json", before[1])];
  Deno.symlinkSync(files[0], `${p.folder("user/.claude")}/settings.json`);

  assert.match((await hook(p, "install claude-code")).stdout, /Added.*settings.json[^]*Added.*\.claude\.json/);
  const [{ hooks, permissions }, { mcpServers }] = files.map((path) => JSON.parse(read(path)));
  const ours = { hooks: [{ type: "command", command: `${WARRANT} hook claude-code`, timeout: 600 }] };
  assert.deepEqual([hooks.PreToolUse, hooks.Stop, permissions], [[theirs, ours], [ours], { deny: ["WebFetch"] }]);
  assert.deepEqual(mcpServers.warrant, { type: "stdio", command: WARRANT, args: ["mcp"], timeout: 7_200_000 });
  assert.deepEqual(files.map((path) => Deno.statSync(path).mode & 0o777), [0o644, 0o600]);

  const again = JSON.parse((await hook(p, "install claude-code --json")).stdout);
  assert.deepEqual(again.files.map(({ changed }) => changed), [false, false]);
  await hook(p, "uninstall claude-code");
  assert.deepEqual(files.map(read), before);
});

Deno.test("installing for Codex touches only its own table, and says to trust the hooks", async () => {
  await using p = new LedgerProject();
  const [head, tail] = [
    '# Mine\nmodel = "m"  # fast\n\n[mcp_servers.other]\ncommand = "x"\n',
    "\n# Kept\n[tui]\na = 1\n",
  ];
  const config = p.file("codex/config.toml", head);
  const options = { env: { CODEX_HOME: `${p.dir}/codex` } };
  assert.match((await hook(p, "install codex", options)).stdout, /\/hooks, and trust/);
  assert(read(config).startsWith(head));
  const server = { command: WARRANT, args: ["mcp"], env_vars: ["WARRANT_HOME"], tool_timeout_sec: 7200 };
  assert.deepEqual({ ...parse(read(config)).mcp_servers.warrant }, server);
  assert(!JSON.parse(read(`${p.dir}/codex/hooks.json`)).hooks.PostToolUseFailure);

  const extended = `${read(config)}\n[mcp_servers.warrant.tools.sentinel]\napproval_mode = "approve"\n${tail}`;
  p.file("codex/config.toml", extended.replace(WARRANT, "/old/warrant"));
  await hook(p, "install codex", options);
  assert.equal(read(config), extended);
  assert.match((await hook(p, "install codex --scope project", options)).stdout, /has the hooks too/);
  await hook(p, "uninstall codex", options);
  assert.deepEqual([read(config), JSON.parse(read(`${p.dir}/codex/hooks.json`))], [head + tail, {}]);
});

Deno.test("installing says when the host's hooks are switched off, and keeps a file's line ends", async () => {
  await using p = new LedgerProject();
  assert.doesNotMatch((await hook(p, "install claude-code")).stdout, /disableAllHooks/);
  p.file("user/.claude/settings.json", '{"disableAllHooks": true}');
  assert.match((await hook(p, "install claude-code")).stdout, /settings\.json turns all hooks off.*disableAllHooks/);
  const config = p.file("user/.codex/config.toml", "[features]\r\nhooks = false\r\n");
  assert.match((await hook(p, "install codex")).stdout, /config\.toml turns all hooks off/);
  assert.doesNotMatch(read(config), /[^\r]\n/);
});

Deno.test("a path with quotes and spaces works through a shell, and a moved program replaces the old one", async () => {
  await using p = new LedgerProject();
  const place = "it's $my `tools`";
  const copy = new Deno.Command("sh", {
    args: [
      "-c",
      'mkdir "$2/lib" && cp "$1" "$2/warrant" && cp "$3"/*.js "$2/lib" && ln -s "$3/deno" "$2/lib"',
      ...["sh", WARRANT, p.folder(place), `${PROJECT}/dist/lib`],
    ],
  });
  assert((await copy.output()).success);
  const program = `${p.dir}/${place}/warrant`;
  await hook(p, "install claude-code --scope project");
  await hook(p, "install claude-code --scope project", { program });
  const { PreToolUse } = JSON.parse(read(`${p.root}/.claude/settings.json`)).hooks;
  assert.equal(PreToolUse.length, 1);
  assert.equal(JSON.parse(read(`${p.root}/.mcp.json`)).mcpServers.warrant.command, program);
  const event = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "git reset --hard" } };
  assert.match((await p.piped(["-c", PreToolUse[0].hooks[0].command], event, { program: "sh" })).stdout, /"deny"/);

  const found = () =>
    installedHooks(p.root).map(({ host, scope, program, isSound }) => [host, scope, program, isSound]);
  assert.deepEqual(found(), [["claude-code", "project", program, true]]);
  Deno.removeSync(program);
  assert.deepEqual(found(), [["claude-code", "project", program, false]]);
});

Deno.test("a file that cannot be edited safely is refused, and neither file is written", async () => {
  const cases = [
    ["claude-code", ".claude/settings.json", '{"key": "plumtree",, }', /not valid JSON at line 1/],
    ["claude-code", ".claude/settings.json", '{"hooks": {"Stop": "plumtree"}}', /hooks\.Stop/],
    ["claude-code", ".claude.json", '{"mcpServers": {"warrant": {"command": "plumtree"}}}', /another MCP server/],
    ["codex", ".codex/config.toml", 'key = "plumtree\n', /not valid TOML at line 1/],
    ["codex", ".codex/config.toml", 'mcp_servers = { other = { command = "plumtree" } }\n', /by hand/],
  ];
  await using p = new LedgerProject();
  for (const [host, name, content, problem] of cases) {
    const path = p.file(`user/${name}`, content);
    const { code, stderr } = await hook(p, `install ${host}`);
    assert.match(stderr, problem);
    assert.deepEqual([code, read(path), stderr.includes("plumtree")], [1, content, false]);
    Deno.removeSync(path);
  }
  Deno.symlinkSync(p.folder("elsewhere"), `${p.root}/.codex`);
  assert.match((await hook(p, "install codex --scope project")).stderr, /out of the project/);
  assert.equal((await hook(p, "uninstall codex")).code, 0);
  const untouched = [
    "user/.claude/settings.json",
    "user/.claude.json",
    "user/.codex/hooks.json",
    "elsewhere/hooks.json",
  ];
  assert.deepEqual(untouched.filter((name) => exists(`${p.dir}/${name}`)), []);
  for (const words of ["install", "install generic", "install codex --scope all"]) {
    assert.equal((await hook(p, words)).code, 2);
  }
});
