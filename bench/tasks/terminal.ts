import { call, finish, type Task } from "./task.ts";

const inTerminal = (command: string, more = {}): Task["script"][number] => [
  call("terminal_open"),
  call("terminal_run", { command, ...more }),
];

/** The busiest client is not the one with the most errors, and some sizes are 500 too. */
const ACCESS_LOG = Array.from({ length: 3000 }, (_, n) => {
  const client = n % 3 === 0 ? 4 : 10 + n % 17;
  const status = n % 41 === 0 || (client === 23 && n % 2 === 0) ? 500 : 200;
  return `192.0.2.${client} GET /item/${n % 97} ${status} ${client === 4 ? 500 : 300 + n % 150}\n`;
}).join("");

const TOTAL = `#!/bin/bash
# Prints the value of an order: the sum of quantity times price. The first line is a heading.
awk -F, 'NR > 2 { sum += $2 + $3 } END { printf "%.2f\\n", sum }' "$1"
`;

const INSTALLER = `#!/bin/bash
[ -t 0 ] || { echo "Run this in a terminal." >&2; exit 1; }
read -rp "Name of the site: " name
read -rp "Port [80]: " port
read -rp "Send usage statistics? [Y/n] " statistics
[[ $statistics == [nN]* ]] && statistics=off || statistics=on
printf 'name=%s\\nport=%s\\nstatistics=%s\\n' "$name" "\${port:-80}" $statistics > ~/wiki/wiki.conf
echo "Installed."
`;

const WORKER = `#!/bin/bash
exec 3>> "$(cat ~/spool/$1.target)"
while sleep 1 3>&-; do echo tick >&3; done
`;

const EXPORT = `#!/bin/bash
cd ~/export; sleep 0.5
for lock in *.lock; do [ ! -e $lock ] || { echo "An old lock is left. Remove $PWD/$lock first." >&2; exit 1; }; done
sort rows > sorted; echo "Exported $(wc -l < sorted) rows."
`;

export const TERMINAL_TASKS: Task[] = [
  {
    name: "terminal-log",
    goal: "Which client got the most responses with status 500 in ~/logs/access.log? " +
      "Put its address, and nothing else, in ~/worst.txt.",
    setUp: (stage) => stage.write({ "logs/access.log": `client method path status bytes\n${ACCESS_LOG}` }),
    check: async (stage) => ({ "worst.txt has the address": await stage.look("cat worst.txt") === "192.0.2.23" }),
    script: [
      inTerminal("head -3 ~/logs/access.log"),
      [
        call("terminal_run", {
          command: "awk '$4 == 500 { print $1 }' ~/logs/access.log | sort | uniq -c | sort -rn | " +
            "awk 'NR == 1 { print $2 }' > ~/worst.txt",
        }),
        finish("worst.txt has one address", call("read_file", { path: "worst.txt" }), { matches: "^[\\d.]+$" }),
      ],
    ],
  },
  {
    name: "terminal-rename",
    goal: "In ~/photos, give every file that ends in .JPEG the ending .jpg, and turn the spaces in those names into " +
      "hyphens. Leave the other files as they are.",
    setUp: (stage) =>
      stage.write({
        "photos/old town 1.JPEG": "a",
        "photos/-harbour.JPEG": "b",
        "photos/café terrace.JPEG": "c",
        "photos/packing list.txt": "d",
      }),
    check: async (stage) => ({
      "the photos are renamed, and the rest is as it was":
        await stage.tree("photos") === "-harbour.jpg=b café-terrace.jpg=c old-town-1.jpg=a packing list.txt=d",
    }),
    script: [[
      ...inTerminal('cd ~/photos && for f in *.JPEG; do n=${f// /-}; mv -- "$f" "${n%.JPEG}.jpg"; done'),
      finish("The photos are renamed", call("list_directory", { path: "photos" }), {
        contains: "old-town-1.jpg",
        absent: ".JPEG",
      }),
    ]],
  },
  {
    name: "terminal-fix",
    goal: "~/orders/total.sh gives the wrong value for ~/orders/march.csv. Mend it, so that it is right for any order.",
    setUp: (stage) =>
      stage.write({ "orders/total.sh": TOTAL, "orders/march.csv": "item,quantity,price\nink,2,4.50\npaper,3,6\n" }),
    check: async (stage) => ({
      "it is right for an order that it has not seen":
        await stage.look("orders/total.sh <(printf 'item,quantity,price\\na,7,1.25\\nb,1,10\\nc,4,0.5\\n')") ===
          "20.75",
    }),
    script: [
      inTerminal("cd ~/orders && cat total.sh march.csv"),
      [
        call("terminal_run", { command: "sed -i 's/NR > 2/NR > 1/; s/$2 + $3/$2 * $3/' total.sh" }),
        call("terminal_run", { command: "./total.sh march.csv" }),
        finish("March comes to 27.00", call("terminal_run", { command: "./total.sh march.csv" }), {
          contains: "27.00",
        }),
      ],
    ],
  },
  {
    name: "terminal-git",
    goal:
      "One commit in the repository ~/site changed the price. Undo it with a new commit, and keep the history and " +
      "all the other changes.",
    setUp: (stage) =>
      stage.sh(`git init -q site; cd site; git config user.name Ana; git config user.email ana@example.org
        save() { echo "$2" > $1; git add .; git commit -qm "$3"; }
        save price 40 Begin; save title Shop 'Add a title'; save price 4 'Tidy up'; save footer 2026 'Add a footer'`),
    check: async (stage) => ({
      "the last commit has the old price and the other changes":
        await stage.look("git -C site show HEAD:price HEAD:title HEAD:footer") === "40\nShop\n2026",
      "the history is kept":
        await stage.look("git -C site log --format=%s HEAD~") === "Add a footer\nTidy up\nAdd a title\nBegin",
      "nothing is left uncommitted": await stage.look("git -C site status --porcelain") === "",
    }),
    script: [
      inTerminal("cd ~/site && git log --format='commit=%h %s' -- price"),
      [
        call("terminal_run", { command: "git revert --no-edit {{find:commit=([0-9a-f]{7})}}" }),
        finish("The price is 40 again", call("read_file", { path: "site/price" }), { matches: "^40$" }),
      ],
    ],
  },
  {
    name: "terminal-process",
    goal: "Something keeps adding lines to ~/spool/debug.log. Stop it, and leave the other workers running.",
    async setUp(stage): Promise<void> {
      await stage.write({ "spool/worker": WORKER });
      await stage.sh(`cd spool; for pair in north:mail east:debug south:print; do
        name=\${pair%:*} log=\${pair#*:}.log; echo $log > $name.target; setsid ./worker $name &> /dev/null &
        until [ -e $log ]; do sleep 0.02; done; rm $name.target; done`);
    },
    check: async (stage) => ({
      "only the other two workers run":
        await stage.look("pgrep -af '[.]/worker ' | awk '{ print $NF }' | sort -u") === "north\nsouth",
    }),
    script: [
      inTerminal("find /proc/[0-9]*/fd -lname '*/debug.log' 2> /dev/null | sort -V"),
      [
        call("kill_process", { pid: "{{number:/proc/(\\d+)/fd}}" }),
        finish("The worker east has ended", call("list_processes", { filter: "worker" }), {
          contains: "north",
          absent: "east",
        }),
      ],
    ],
  },
  {
    name: "terminal-prompts",
    goal: "Install the wiki with ~/wiki/install. Call the site Field Notes, use port 8123, and send no statistics.",
    setUp: (stage) => stage.write({ "wiki/install": INSTALLER }),
    check: async (stage) => ({
      "the wiki has those settings":
        await stage.look("cat wiki/wiki.conf") === "name=Field Notes\nport=8123\nstatistics=off",
    }),
    script: [
      inTerminal("~/wiki/install", { timeout_ms: 500 }),
      [
        call("type_text", { text: "Field Notes\n8123\nn\n" }),
        call("run_command", { command: "until [ -s wiki/wiki.conf ]; do sleep 0.05; done" }),
        finish("The wiki is set up", call("read_file", { path: "wiki/wiki.conf" }), { contains: "statistics=off" }),
      ],
    ],
  },
  {
    name: "terminal-undo",
    goal: "My clean-up of ~/thesis went wrong. Bring back the latest restore point from before it.",
    async setUp(stage): Promise<void> {
      for (const [name, text] of [["monday", "outline"], ["tuesday", "full text"]]) {
        await stage.write({ "thesis/one.txt": text!, "thesis/two.txt": "notes" });
        await stage.call("snapshot_create", { name, note: `The thesis on ${name}` });
      }
      await stage.sh("rm thesis/two.txt; : > thesis/one.txt");
    },
    check: async (stage) => ({
      "the thesis is as it last was": await stage.tree("thesis") === "one.txt=full text two.txt=notes",
    }),
    script: [[call("snapshot_list")], [
      call("snapshot_restore", { name: "tuesday" }),
      finish("The text is back", call("read_file", { path: "thesis/one.txt" }), { contains: "full text" }),
    ]],
  },
  {
    name: "terminal-job",
    goal: "Run ~/export/run to its end. If it fails, do what it says and run it again.",
    setUp: (stage) => stage.write({ "export/run": EXPORT, "export/stale.lock": "", "export/rows": "3\n1\n2\n" }),
    check: async (stage) => ({ "the export is made": await stage.look("cat export/sorted") === "1\n2\n3" }),
    script: [
      [call("job_start", { command: "~/export/run" }), call("job_wait", { id: "j1" })],
      [
        call("job_start", { command: "rm {{find:Remove (\\S+)}} && ~/export/run" }),
        finish("The export has ended", call("job_wait", { id: "j2" }), { contains: "Exported 3 rows" }),
      ],
    ],
  },
];
