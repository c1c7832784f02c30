// A small web application, run inside the sandbox. It keeps what was submitted in memory, and knows no right answers.
const submitted: Record<string, string>[] = [];
const drafts = new Set(["Budget 2025", "Budget 2026", "Summer party"]);
const doorCode = String(100_000 + Math.floor(Math.random() * 900_000));
const ORDERS = Array.from({ length: 30 }, (_, n) => ({
  id: String(4100 + n * 7),
  customer: `${["Ada", "Bruno", "Chen", "Dara", "Emeka"][n % 5]} ${["Silva", "Okafor", "Marsh"][n % 3]}`,
  state: n < 15 ? "delivered" : "open",
}));

const escaped = (text: string): string => text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const field = (label: string, name: string, type = "text"): string =>
  `<p><label>${label} <input name="${name}" type="${type}"></label></p>`;
const form = (action: string, inner: string, button: string, more = ""): string =>
  `<form method="post" action="/${action}" enctype="multipart/form-data" ${more}>${inner}<button>${button}</button></form>`;
const hidden = (name: string, value: string): string => `<input type="hidden" name="${name}" value="${value}">`;

function orders(page: number): string {
  const rows = ORDERS.slice(10 * page - 10, 10 * page).map(({ id, customer, state }) => {
    const cancel = state === "open" ? form("cancel", hidden("order", id), `Cancel order ${id}`) : "";
    return `<tr><td>${id}<td>${customer}<td>${state}<td>${cancel}`;
  });
  const next = 10 * page < ORDERS.length ? `<a href="/orders?page=${page + 1}">Next page</a>` : "";
  return `<p>Page ${page}</p><table><tr><th>Order<th>Customer<th>State<th>${rows.join("")}</table>${next}`;
}

const PAGES: Record<string, (query: URLSearchParams) => string> = {
  "": () =>
    ["Staff", "Orders", "Drafts", "Rooms", "Door", "Reports", "Expenses"]
      .map((name) => `<p><a href="/${name.toLowerCase()}">${name}</a></p>`).join(""),
  staff: () =>
    form(
      "staff",
      `${field("Full name", "name")}${field("Email", "email", "email")}
      <p><label>Team <select name="team"><option>Sales<option>Support<option>Design</select></label></p>
      <p><label><input type="checkbox" name="newsletter" checked> Newsletter</label></p>`,
      "Add person",
    ),
  orders: (query) => orders(Number(query.get("page")) || 1),
  drafts: () =>
    [...drafts].map((name) =>
      form("delete", hidden("draft", name), `Delete ${name}`, `onsubmit="return confirm('Delete ${name} for good?')"`)
    ).join(""),
  // Another host name makes it another site, which the browser keeps in a process of its own.
  rooms: () => `<iframe title="Booking" src="http://localhost:8080/booking" width="600" height="400"></iframe>`,
  booking: () => form("booking", field("Room", "room") + field("People", "people", "number"), "Book"),
  door: () =>
    `<p><a href="/code" target="_blank">Show the visitor code</a></p>${form("door", field("Code", "code"), "Unlock")}`,
  code: () => `<p>Today's visitor code is ${doorCode}.</p>`,
  reports: () => [1, 2, 3, 4].map((n) => `<p><a href="/report?quarter=${n}">Sales, quarter ${n}</a></p>`).join(""),
  expenses: () => form("expenses", field("Amount", "amount") + field("Receipt", "receipt", "file"), "Claim"),
};

function page(title: string, body: string, status = 200): Response {
  const html = `<!doctype html><html lang="en"><meta charset="utf-8"><title>${title} - Office</title>
    <body style="font: 16px sans-serif; margin: 2em"><nav><a href="/">Office</a></nav><h1>${title}</h1>${body}`;
  return new Response(html, { status, headers: { "content-type": "text/html" } });
}

async function accept(name: string, request: Request): Promise<Response> {
  const entry: Record<string, string> = { form: name };
  for (const [key, value] of await request.formData()) {
    entry[key] = typeof value === "string" ? value : `${value.name}: ${await value.text()}`;
  }
  if (name === "door" && entry.code !== doorCode) return page("Refused", "<p>That is not the code.</p>", 403);
  if (name === "door") delete entry.code;
  if (name === "delete") drafts.delete(entry.draft!);
  if (name === "cancel") ORDERS.filter(({ id }) => id === entry.order).forEach((order) => order.state = "cancelled");
  submitted.push(entry);
  return page("Done", `<p id="done">Recorded: ${escaped(Object.values(entry).join(", "))}</p>`);
}

Deno.serve({ hostname: "127.0.0.1", port: 8080, onListen: () => console.log("ready") }, (request) => {
  const { pathname, searchParams } = new URL(request.url);
  const name = pathname.slice(1);
  if (request.method === "POST") return accept(name, request);
  if (name === "submitted") return Response.json(submitted);
  if (name === "report") {
    const quarter = Number(searchParams.get("quarter"));
    const headers = { "content-disposition": `attachment; filename="sales-q${quarter}.csv"` };
    return new Response(`region,sales\nnorth,${quarter * 1317}\nsouth,${quarter * 877}\n`, { headers });
  }
  if (!Object.hasOwn(PAGES, name)) return page("Not found", "", 404);
  return page(name.replace(/^./, (first) => first.toUpperCase()) || "Home", PAGES[name]!(searchParams));
});
