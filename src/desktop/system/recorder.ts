// Records the screen with ffmpeg, which writes so that the file plays wherever it is cut off.
import { oneLine } from "../../base/text.ts";
import { within } from "../../base/waiting.ts";
import { INSIDE } from "../layout.ts";
import { programFor } from "../needs.ts";
import type { Programs } from "../programs.ts";
import { ToolError } from "../tool.ts";
import type { Area } from "../x/screen.ts";

export const RECORDINGS = `${INSIDE.home}/Recordings`;
export const MAX_SECONDS = 3600;
const MAX_BYTES = 1 << 30;
const START_MS = 20_000;
const STOP_MS = 10_000;

const H264 = "-c:v libx264 -preset ultrafast -tune zerolatency";
const FORMATS = {
  mp4: `${H264} -movflags +empty_moov+default_base_moof -frag_duration 250000`,
  mkv: `${H264} -cluster_time_limit 250`,
  webm: "-c:v libvpx -deadline realtime -cpu-used 8 -lag-in-frames 0 -cluster_time_limit 250",
};

const RECORD = `mkdir -p ${RECORDINGS} && echo "pid=$$" && exec nice "$@"`;

export interface Take {
  container: keyof typeof FORMATS;
  fps: number;
  kbps: number;
  seconds: number;
  area: Area;
  showsPointer: boolean;
}

interface Recording {
  path: string;
  programs: Programs;
  /** What ffmpeg last reported. */
  progress: Record<string, string>;
  exited: Promise<unknown>;
  kill(): void;
  isStopping?: true;
  /** Why it is over. */
  ended?: string;
}

export class Recorder {
  #last?: Recording;

  get isRecording(): boolean {
    return Boolean(this.#last && !this.#last.ended);
  }

  /** Resolves once the first frames are in the file. */
  async start(programs: Programs, take: Take, signal: AbortSignal): Promise<object> {
    if (this.isRecording) throw new ToolError(`${this.#last!.path} is being recorded. Call stop_recording first.`);
    const path = `${RECORDINGS}/${
      new Date().toISOString().replace(/[-:Z]/g, "").replace(/[T.]/g, "-")
    }.${take.container}`;
    const rolling = Promise.withResolvers<true>();
    const progress: Record<string, string> = {};
    const onOutput = (text: string): void => {
      for (const [, key, value] of text.matchAll(/^(pid|frame|out_time_us)=(\d+)$/gm)) progress[key!] = value!;
      if (Number(progress.out_time_us) >= 300_000) rolling.resolve(true);
    };
    const ffmpeg = programs.start(RECORD, { args: ffmpegArguments(take, path), keep: 600, onOutput });
    const exited = ffmpeg.exited.then((code) => {
      const fault = `ffmpeg ended with code ${code}. ${oneLine(`${ffmpeg.stderr}`, 600)}`.trim();
      recording.ended = recording.isStopping ? "stopped" : code === 0 ? "It reached its limit of time or size." : fault;
      return code === 0;
    });
    const recording: Recording = this.#last = { path, programs, progress, exited, kill: ffmpeg.kill };
    if (await within(START_MS, Promise.race([rolling.promise, exited]), signal)) return { recording: true, path };
    ffmpeg.kill();
    this.#last = undefined;
    throw new ToolError(`The recording did not start. ${recording.ended ?? ""}`.trim());
  }

  /** One that ended by itself is reported too, once. */
  async stop(): Promise<object> {
    const recording = this.#last;
    if (!recording) throw new ToolError("Nothing is being recorded. list_recordings gives the earlier files.");
    await this.finish(STOP_MS);
    if (this.#last === recording) this.#last = undefined;
    return await describe(recording);
  }

  status(): Promise<object> | object {
    return this.#last ? describe(this.#last) : { recording: false };
  }

  /** Lets ffmpeg write the file's index, if it can within `ms`. */
  async finish(ms: number): Promise<void> {
    const recording = this.#last;
    if (!recording || recording.ended) return;
    // A second signal would make it give up.
    if (!recording.isStopping) recording.programs.start(`kill -INT "$1"`, { args: [recording.progress.pid ?? ""] });
    recording.isStopping = true;
    if (await within(ms, recording.exited) !== undefined) return;
    recording.kill();
    recording.ended = "stopped";
  }
}

async function describe({ path, programs, progress, ended }: Recording): Promise<object> {
  const size = await programs.output(`stat -c %s "$1" || true`, { args: [path] });
  return {
    recording: !ended,
    path,
    seconds: Math.round(Number(progress.out_time_us ?? 0) / 1e5) / 10,
    ...size ? { size_bytes: Number(size) } : { error: "The file was moved or deleted." },
    ...ended && ended !== "stopped" && { ended },
  };
}

function ffmpegArguments({ container, fps, kbps, seconds, area, showsPointer }: Take, path: string): string[] {
  // H.264 takes only even sizes.
  const options = `-nostdin -n -loglevel error -progress pipe:1 -probesize 32 -f x11grab -framerate ${fps}
    -draw_mouse ${Number(showsPointer)} -video_size ${area.width & ~1}x${area.height & ~1} -i :0+${area.x},${area.y}
    ${FORMATS[container]} -pix_fmt yuv420p -r ${fps} -g ${2 * fps} -b:v ${kbps}k -t ${seconds} -fs ${MAX_BYTES}
    -flush_packets 1`;
  return [programFor("recording")!, ...options.split(/\s+/), path];
}
