import * as z from "zod";
import { INSIDE, SCREEN } from "../layout.ts";
import { type Call, type DesktopTool, Picture, READS, tool } from "../tool.ts";
import type { Area } from "../x/screen.ts";
import { inSandbox } from "./files.ts";

const WHOLE_SCREEN = { x: 0, y: 0, ...SCREEN };
const SAVE = `mkdir -p -- "$(dirname -- "$1")" && exec base64 -d > "$1"`;

async function picture(area: Area, { desktop }: Call): Promise<Picture> {
  const caption = `${area.width}x${area.height} at (${area.x}, ${area.y}), scale 1`;
  return new Picture(await desktop.screen.capture(area), caption);
}

export const SCREEN_TOOLS: DesktopTool[] = [
  tool({
    name: "screenshot",
    nature: READS,
    description: "Takes a picture of the whole screen.",
    input: {
      destination: z.enum(["inline", "container", "download"]).optional().describe("Other than inline, saves a file"),
      path: z.string().optional().describe("The PNG file to save"),
    },
    changes: ({ destination, path }) => destination ? destination !== "inline" : Boolean(path),
    async run({ path, destination = path ? "container" : "inline" }, call): Promise<object> {
      const shot = await picture(WHOLE_SCREEN, call);
      if (destination === "inline") return shot;
      const folder = `${INSIDE.home}/${destination === "download" ? "Downloads" : "Pictures"}`;
      const file = inSandbox(path || `${folder}/screenshot-${Date.now()}.png`);
      await call.desktop.programs.output(SAVE, { args: [file], input: shot.png.toBase64(), signal: call.signal });
      return { path: file, bytes: shot.png.length, ...SCREEN };
    },
  }),
  tool({
    name: "screenshot_region",
    nature: READS,
    description: "Takes a picture of one rectangle of the screen.",
    input: { x: z.int(), y: z.int(), width: z.int().min(1), height: z.int().min(1) },
    run: picture,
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
