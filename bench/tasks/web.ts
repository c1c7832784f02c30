import office from "./office.ts" with { type: "text" };
import type { Stage } from "./stage.ts";
import { batch, type Call, call, finish, refOf, type Task } from "./task.ts";

const SITE = "http://127.0.0.1:8080/";

/** Warrant's own runtime serves the pages. Their source is gone once they are up. */
async function serve(stage: Stage): Promise<void> {
  await stage.write({ "/tmp/office.ts": office });
  await stage.sh(
    `read -r < <(DENO_DIR=/tmp/office setsid /run/warrant/warrant run --no-config --allow-net=127.0.0.1:8080 \
    /tmp/office.ts 2> /dev/null); rm -rf /tmp/office.ts /tmp/office`,
  );
}

function submits(...expected: Record<string, string>[]): Task["check"] {
  return async (stage) => ({
    "the site got this submission and no other": JSON.stringify(expected) ===
      await stage.look(
        "exec 3<> /dev/tcp/127.0.0.1/8080; printf 'GET /submitted HTTP/1.0\\r\\n\\r\\n' >&3; tail -1 <&3",
      ),
  });
}

const outline = call("browser_outline");
const element = (name: string): string => refOf(`[a-z ]+ "${name}"`);
const click = (name: string): Call => call("browser_click", { selector: element(name) });
const fill = (name: string, text: string): Call => call("browser_type", { selector: element(name), text });
const visit = (link: string): Call[][] => [[call("browser_open", { url: SITE }), outline], [click(link), outline]];
const recorded = (claim: string, contains: string): Call => finish(claim, call("browser_text"), { contains });

export const WEB_TASKS: Task[] = [
  {
    name: "web-form",
    goal: `On ${SITE}, add Inês Araújo (ines@example.org) to the staff. She is in Design, and wants no newsletter.`,
    setUp: serve,
    check: submits({ form: "staff", name: "Inês Araújo", email: "ines@example.org", team: "Design" }),
    script: [...visit("Staff"), [
      batch(
        fill("Full name", "Inês Araújo"),
        fill("Email", "ines@example.org"),
        fill("Team", "Design"),
        click("Newsletter"),
        click("Add person"),
      ),
      recorded("Inês is on the staff", "Recorded: staff, Inês Araújo"),
    ]],
  },
  {
    name: "web-search",
    goal: `Dara Marsh has one order on ${SITE} that is still open. Cancel it.`,
    setUp: serve,
    check: submits({ form: "cancel", order: "4261" }),
    script: [...visit("Orders"), [click("Next page"), outline], [click("Next page"), outline], [
      call("browser_click", { selector: "{{find:Dara Marsh\\W+open\\W+(e\\d+)}}" }),
      recorded("The order is cancelled", "Recorded: cancel"),
    ]],
  },
  {
    name: "web-confirm",
    goal: `Delete the older of the two budget drafts on ${SITE}.`,
    setUp: serve,
    check: submits({ form: "delete", draft: "Budget 2025" }),
    script: [...visit("Drafts"), [
      click("Delete Budget 2025"),
      call("browser_dialog", { accept: true }),
      recorded("Budget 2025 is deleted", "Recorded: delete, Budget 2025"),
    ]],
  },
  {
    name: "web-frame",
    goal: `Book the room Atrium for 12 people on ${SITE}.`,
    setUp: serve,
    check: submits({ form: "booking", room: "Atrium", people: "12" }),
    script: [...visit("Rooms"), [
      batch(
        fill("Room", "Atrium"),
        fill("People", "12"),
        click("Book"),
        call("browser_wait_for", { selector: "#done" }),
      ),
      recorded("The Atrium is booked", "Recorded: booking, Atrium, 12"),
    ]],
  },
  {
    name: "web-tab",
    goal: `Unlock the door on ${SITE} with today's visitor code.`,
    setUp: serve,
    check: submits({ form: "door" }),
    script: [...visit("Door"), [click("Show the visitor code"), call("browser_text"), call("browser_tabs")], [
      batch(
        call("browser_tab", { id: '{{find:(t\\d+) "Door}}' }),
        fill("Code", "{{find:code is (\\d+)}}"),
        click("Unlock"),
      ),
      recorded("The door is unlocked", "Recorded: door"),
    ]],
  },
  {
    name: "web-download",
    goal: `Get the sales report for the third quarter from ${SITE}, and keep it in ~/Reports under its own name.`,
    setUp: serve,
    check: async (stage) => ({
      "Reports has that report alone":
        await stage.look("ls Reports; cat Reports/*") === "sales-q3.csv\nregion,sales\nnorth,3951\nsouth,2631",
    }),
    script: [...visit("Reports"), [click("Sales, quarter 3"), call("browser_downloads")], [
      call("run_command", { command: "mkdir ~/Reports && mv {{find:/home/\\S+\\.csv}} ~/Reports" }),
      finish("The report is in Reports", call("read_file", { path: "Reports/sales-q3.csv" }), { contains: "north," }),
    ]],
  },
  {
    name: "web-upload",
    goal:
      `Claim the taxi fare as an expense on ${SITE}, with its receipt from ~/receipts. Give the amount as a number.`,
    async setUp(stage): Promise<void> {
      await stage.write({ "receipts/0412.txt": "Hotel 118.00", "receipts/0413.txt": "Taxi 23.45" });
      await serve(stage);
    },
    check: submits({ form: "expenses", amount: "23.45", receipt: "0413.txt: Taxi 23.45" }),
    script: [[call("run_command", { command: "grep -i taxi receipts/*" })], ...visit("Expenses"), [
      call("browser_upload", { selector: element("Receipt"), paths: ["{{find:receipts/\\d+\\.txt}}"] }),
      batch(fill("Amount", "{{find:Taxi ([\\d.]+)}}"), click("Claim")),
      recorded("The fare is claimed", "Recorded: expenses"),
    ]],
  },
];
