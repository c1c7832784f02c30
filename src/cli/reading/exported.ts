import shapes from "../../../policy/secrets.json" with { type: "json" };
import { Bill } from "../../agent/bill.ts";
import { t } from "../../base/language.ts";
import { exportBlocks, type ExportedEvent, LAYOUTS } from "../../faces/export.ts";
import { endPhrase } from "../../faces/wording.ts";
import { Mask } from "../../guard/mask.ts";
import { textOf } from "../../mcp/outcome.ts";
import { show, type Source, trusted } from "./one_run.ts";

interface Wish {
  id: number;
  format: string;
  /** With all the runs that it carried on. */
  withEarlier: boolean;
}

/** A whole run in one of `LAYOUTS`, or else as JSON. It is made to be shared, so it is masked. */
export async function exported(source: Source, { id, format, withEarlier }: Wish): Promise<string> {
  const mask = new Mask(shapes);
  const layout = LAYOUTS[format];
  const eachRun = async <Item>(toItems: ToItems<Item>): Promise<MaskedRun<Item>[]> => {
    const runs: MaskedRun<Item>[] = [];
    for (let next: number | undefined = id; next !== undefined;) {
      runs.push(await maskedRun(source, next, mask, toItems));
      next = withEarlier ? runs.at(-1)!.bill.summary!.parent : undefined;
    }
    return runs.reverse();
  };
  if (layout) {
    return (await eachRun((event) => exportBlocks(event, layout))).flatMap(({ run, bill, items }) => [
      layout.heading(t("export.title", { run }), 1),
      ...items,
      layout.heading(endPhrase(run, bill), 2),
    ]).join("\n\n");
  }
  const runs = await eachRun((event) => [event]);
  const values = runs.map(({ run, bill, items: events }) => ({
    run,
    ...mask.value(bill.summary),
    dollars: bill.dollars ?? null,
    events,
  }));
  return JSON.stringify(values.length > 1 ? { conversation: runs.at(-1)!.run, runs: values } : values[0], null, 2);
}

type ToItems<Item> = (event: ExportedEvent) => Item[];

interface MaskedRun<Item> {
  run: number;
  bill: Bill;
  items: Item[];
}

async function maskedRun<Item>(
  source: Source,
  id: number,
  mask: Mask,
  toItems: ToItems<Item>,
): Promise<MaskedRun<Item>> {
  const bill = new Bill(source.prices());
  /** The calls whose results hold a secret. An excerpt may have too little of one for the mask to know it. */
  const secretive = new Set<string | undefined>();
  const { run, items } = trusted(
    await show(source, id, (event, { seq, at }) => {
      bill.add(event, at);
      // The wire form repeats the reply, with reasoning that only the provider can read.
      const shown = event.kind === "turn"
        ? { ...event, reply: { ...event.reply, wire: undefined }, dollars: bill.priceOf(event.reply) ?? null }
        : event;
      const masked: ExportedEvent = mask.value({ seq, at, ...shown });
      if (event.kind === "result" && masked.kind === "result" && textOf(masked.content) !== textOf(event.content)) {
        secretive.add(event.id);
      }
      if (masked.kind !== "proof") return toItems(masked);
      const checks = masked.checks.map((check) =>
        secretive.has(check.call) ? { ...check, observed: undefined } : check
      );
      return toItems({ ...masked, checks });
    }),
  );
  return { run, bill, items };
}
