import * as z from "zod";
import { INSIDE, SCREEN } from "../layout.ts";
import { WHOLE_SCREEN } from "../seeing/areas.ts";
import { pictureOf } from "../seeing/picture.ts";
import { type DesktopTool, READS, tool } from "../tool.ts";
import { checkOnScreen } from "../x/mouse.ts";
import { inSandbox } from "./files.ts";

const SAVE = `mkdir -p -- "$(dirname -- "$1")" && exec base64 -d > "$1"`;
const REGION = { x: z.int(), y: z.int(), width: z.int().min(1), height: z.int().min(1) };
const MARKS = z.boolean().optional().describe("Number what can be clicked, and list each with its ref and point");

export const SCREEN_TOOLS: DesktopTool[] = [
  tool({
    name: "screenshot",
    nature: READS,
    description: "Takes a picture of the whole screen.",
    input: {
      marks: MARKS,
      destination: z.enum(["inline", "container", "download"]).optional().describe("Other than inline, saves a file"),
      path: z.string().optional().describe("The PNG file to save"),
    },
    changes: ({ destination, path }) => destination ? destination !== "inline" : Boolean(path),
    async run({ marks, path, destination = path ? "container" : "inline" }, call): Promise<object> {
      const shot = await pictureOf(WHOLE_SCREEN, { marks }, call);
      if (destination === "inline") return shot;
      const folder = `${INSIDE.home}/${destination === "download" ? "Downloads" : "Pictures"}`;
      const file = inSandbox(path || `${folder}/screenshot-${Date.now()}.png`);
      await call.desktop.programs.output(SAVE, { args: [file], input: shot.png.toBase64(), signal: call.signal });
      return { path: file, bytes: shot.png.length, ...SCREEN, caption: shot.caption };
    },
  }),
  tool({
    name: "screenshot_region",
    nature: READS,
    description: "Takes a picture of one rectangle of the screen.",
    input: REGION,
    run: (region, call) => pictureOf(region, {}, call),
  }),
  tool({
    name: "zoom",
    nature: READS,
    description: "Enlarges a rectangle of the screen up to 4 times, to show small text or detail. " +
      "Its rulers are in screen coordinates.",
    input: { ...REGION, marks: MARKS },
    run: ({ marks, ...region }, call) => pictureOf(region, { marks, zoom: true }, call),
  }),
  tool({
    name: "get_pixel_color",
    nature: READS,
    description: "Gives the colour of one pixel of the screen.",
    input: { x: z.int(), y: z.int() },
    async run(point, { desktop }): Promise<object> {
      checkOnScreen(point);
      const colour = (await desktop.screen.raster({ ...point, width: 1, height: 1 })).pixels[0]! & 0xffffff;
      const hex = `#${colour.toString(16).padStart(6, "0")}`;
      return { r: colour >> 16, g: colour >> 8 & 0xff, b: colour & 0xff, hex };
    },
  }),
  tool({
    name: "get_screen_info",
    nature: READS,
    description: "Gives the screen's size in pixels.",
    run: async (_, { desktop }) => ({ ...SCREEN, pointer: await desktop.mouse.position() }),
  }),
  tool({
    name: "desktop_state",
    nature: READS,
    description: "Gives the open windows, the active one, the screen's size and who has the controls, as text.",
    async run(_, { desktop: { windows, settings }, room }): Promise<object> {
      const [list, active = null, desktops] = await Promise.all([windows.list(), windows.active(), windows.desktops()]);
      return {
        windows: list,
        active,
        ...desktops,
        screen: SCREEN,
        room: room.state(),
        you_have_control: room.agentHolds,
        shared_folders: { writable: settings.roots, read_only: settings.reads },
        note: "",
      };
    },
  }),
];
