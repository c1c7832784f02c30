// Finds the keyboard's focus by states alone, which costs a fraction of reading the window.
import type { Windows } from "../x/windows.ts";
import { type Bus, unlessRefused } from "./bus.ts";
import { Node } from "./node.ts";
import { stackOf, surfacesOf } from "./surfaces.ts";
import { MANY, showing } from "./walk.ts";
import { readWidget, type Surface, type Widget } from "./widget.ts";

const MAX_LEVEL = 1000;

export async function findFocus(bus: Bus, windows: Windows, deadline: number): Promise<Widget | undefined> {
  const [apps, stack, active] = await Promise.all([Node.root(bus).children(), stackOf(windows), windows.active()]);
  const pid = stack.find(({ id }) => id === active?.id)?.pid;
  const pids = await Promise.all(apps.map(({ peer }) => bus.processOf(peer).catch(unlessRefused)));
  const app = pid === undefined ? undefined : apps[pids.indexOf(pid)];
  const surface = app && (await surfacesOf(app, stack)).find(({ window }) => window?.id === active?.id);
  return surface && await search(surface, deadline);
}

async function search(surface: Surface, deadline: number): Promise<Widget | undefined> {
  for (let level = await surface.node.children(); level.length > 0 && performance.now() < deadline;) {
    const states = await Promise.all(level.map((node) => node.states().catch(unlessRefused)));
    const index = states.findIndex((own) => own?.has("focused"));
    if (index >= 0) return await readWidget(level[index]!, states[index]!, surface, 300);
    const shown = level.filter((_, index) => states[index] && showing(states[index], surface));
    const below = await Promise.all(shown.map((node) => fewChildren(node).catch(unlessRefused)));
    level = below.flatMap((nodes) => nodes ?? []).slice(0, MAX_LEVEL);
  }
}

async function fewChildren(node: Node): Promise<Node[]> {
  const count = await node.childCount();
  return count > 0 && count <= MANY ? await node.children() : [];
}
