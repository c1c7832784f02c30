import * as z from "zod";
import { SCREEN } from "../layout.ts";
import { MAX_SECONDS, RECORDINGS } from "../system/recorder.ts";
import { recorder } from "../system/system.ts";
import { type DesktopTool, type Nature, READS, tool, ToolError } from "../tool.ts";
import type { Area } from "../x/screen.ts";
import type { Windows } from "../x/windows.ts";

const RECORDS: Nature = { risk: "write", visibility: "hidden", requiresControl: false };
const MAX_LISTED = 100;
const LIST = `[ ! -d ${RECORDINGS} ] || find ${RECORDINGS}/ -maxdepth 1 -type f -regex '.*\\.\\(mp4\\|mkv\\|webm\\)' \
  -printf '%TY-%Tm-%Td %TH:%TM:%.2TS/%s/%f\\0' | sort -zr | head -z -n ${MAX_LISTED}`;
const NO_DOWNLOAD = { download: "Not available here. The file stays in the desktop's home." };

const destination = z.enum(["container", "download"]).optional().describe("The file always stays on the desktop");

async function areaOf(windows: Windows, id?: string): Promise<Area> {
  if (!id) return { x: 0, y: 0, ...SCREEN };
  const { x = 0, y = 0, w = 0, h = 0 } = await windows.describe(await windows.existing(id)) ?? {};
  const [left, top] = [Math.max(x, 0), Math.max(y, 0)];
  const [width, height] = [Math.min(x + w, SCREEN.width) - left, Math.min(y + h, SCREEN.height) - top];
  if (width < 2 || height < 2) throw new ToolError("That window is off the screen. Move it first.");
  return { x: left, y: top, width, height };
}

export const RECORDING_TOOLS: DesktopTool[] = [
  tool({
    name: "start_recording",
    nature: RECORDS,
    needs: "recording",
    description: "Starts recording the screen to a video file.",
    input: {
      container: z.enum(["mp4", "webm", "mkv"]).default("mp4"),
      fps: z.int().min(1).max(60).default(30),
      bitrate: z.int().min(50).max(50_000).default(4000).describe("kbps"),
      audio: z.boolean().optional().describe("This desktop has no sound"),
      destination,
      clean: z.boolean().optional().describe("Leave the pointer out"),
      window: z.string().optional().describe("A window's id, to record only where it is now"),
      max_seconds: z.int().min(1).max(MAX_SECONDS).default(MAX_SECONDS),
    },
    async run({ container, fps, bitrate, clean, window, max_seconds, ...asked }, { desktop, signal }): Promise<object> {
      const area = await areaOf(desktop.windows, window);
      const take = { container, fps, kbps: bitrate, seconds: max_seconds, area, showsPointer: !clean };
      const started = await recorder.start(desktop.programs, take, signal);
      return { ...started, audio: false, ...asked.destination === "download" && NO_DOWNLOAD };
    },
  }),
  tool({
    name: "stop_recording",
    nature: RECORDS,
    needs: "recording",
    description: "Stops the screen recording, and gives the video's path and size.",
    input: { destination },
    run: async ({ destination }) => ({ ...await recorder.stop(), ...destination === "download" && NO_DOWNLOAD }),
  }),
  tool({
    name: "get_recording_status",
    nature: READS,
    needs: "recording",
    description: "Says whether the screen is being recorded, for how long, and to which file.",
    run: () => recorder.status(),
  }),
  tool({
    name: "list_recordings",
    nature: READS,
    needs: "recording",
    description: `Lists the recorded videos, the newest ${MAX_LISTED}.`,
    async run(_, { desktop, signal }): Promise<object> {
      const recordings = (await desktop.programs.output(LIST, { signal })).split("\0").slice(0, -1).map((entry) => {
        const [modified, size, name] = entry.split("/");
        return { path: `${RECORDINGS}/${name}`, size_bytes: Number(size), modified };
      });
      return { recordings };
    },
  }),
];
