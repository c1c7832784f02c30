import * as z from "zod";
import { type DesktopTool, INJECTS, READS, tool, ToolError } from "../tool.ts";

const MAX_TYPED = 100_000;
const button = z.int().min(1).max(3).default(1).describe("1 left, 2 middle, 3 right");
const notches = z.int().min(-200).max(200).default(0);

function buttonTool(name: string, isDown: boolean, description: string): DesktopTool {
  return tool({
    name,
    nature: INJECTS,
    description,
    input: { button },
    run: ({ button }, { desktop: { mouse }, signal }) =>
      mouse.hold(button, isDown, signal).then(() => mouse.position()),
  });
}

export const INPUT_TOOLS: DesktopTool[] = [
  tool({
    name: "mouse_move",
    nature: INJECTS,
    description: "Moves the pointer to a point, to hover there.",
    input: { x: z.int(), y: z.int() },
    isUnwatched: true,
    run: (to, { desktop, signal }) => desktop.mouse.move(to, signal).then(() => to),
  }),
  tool({
    name: "mouse_click",
    nature: INJECTS,
    description: "Clicks at a point on the screen, or where the pointer is.",
    input: { x: z.int().optional(), y: z.int().optional(), button, double: z.boolean().optional() },
    async run({ x, y, button, double }, { desktop: { mouse }, signal }): Promise<object> {
      if ((x === undefined) !== (y === undefined)) {
        throw new ToolError("Give both x and y, or neither.", "bad_arguments");
      }
      await mouse.click(x === undefined ? undefined : { x, y: y! }, button, double ? 2 : 1, signal);
      return await mouse.position();
    },
  }),
  tool({
    name: "mouse_drag",
    nature: INJECTS,
    description: "Drags from one point and drops at another.",
    input: { x1: z.int(), y1: z.int(), x2: z.int(), y2: z.int(), button },
    run: ({ x1, y1, x2, y2, button }, { desktop: { mouse }, signal }) =>
      mouse.drag({ x: x1, y: y1 }, { x: x2, y: y2 }, button, signal).then(() => mouse.position()),
  }),
  tool({
    name: "mouse_scroll",
    nature: INJECTS,
    description: "Scrolls with the wheel where the pointer is. Positive is down or right.",
    input: { dy: notches, dx: notches },
    run: ({ dx, dy }, { desktop: { mouse }, signal }) => mouse.scroll(dx, dy, signal).then(() => mouse.position()),
  }),
  buttonTool("mouse_down", true, "Presses a mouse button and holds it."),
  buttonTool("mouse_up", false, "Releases a mouse button."),
  tool({
    name: "get_mouse_position",
    nature: READS,
    description: "Gives the pointer's position.",
    run: (_, { desktop }) => desktop.mouse.position(),
  }),
  tool({
    name: "type_text",
    nature: INJECTS,
    description: "Types text into the active window. A line break presses Return.",
    input: { text: z.string().max(MAX_TYPED) },
    async run({ text }, { desktop, signal }): Promise<object> {
      return { typed: [...text].length, into: await desktop.keyboard.type(text, signal) };
    },
  }),
  tool({
    name: "key_combo",
    nature: INJECTS,
    description: "Presses a key or a shortcut, by X names: Return, ctrl+s, alt+F4.",
    input: { keys: z.string().min(1).max(1000) },
    run: ({ keys }, { desktop, signal }) => desktop.keyboard.press(keys, signal).then(() => ({ pressed: keys })),
  }),
];
