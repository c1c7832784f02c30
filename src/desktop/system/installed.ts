// Looks, from outside, for programs that the sandbox will be able to run.
import policy from "../../../policy/sandbox.json" with { type: "json" };
import { isWithin } from "../../guard/roots.ts";
import { SYSTEM_PATH } from "../layout.ts";
import type { Found, Need } from "../needs.ts";

export interface Requirement {
  /** Names on the system's PATH, or paths. The first that is usable meets the need. */
  programs: string[];
  /** What it cannot work without. */
  helper?: string;
  /** Debian's. */
  packages: string[];
}

export const NEEDS: Record<Need, Requirement> = {
  accessibility: {
    programs: ["libexec", "lib", "lib/at-spi2-core", "libexec/at-spi2"].map((at) => `/usr/${at}/at-spi2-registryd`),
    helper: "dbus-daemon",
    packages: ["at-spi2-core", "dbus-daemon"],
  },
  browser: {
    programs: [
      ...["chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "chrome", "ungoogled-chromium"],
      ...["google-chrome-beta", "google-chrome-unstable", "/opt/google/chrome/chrome"],
    ],
    packages: ["chromium"],
  },
  ocr: { programs: ["tesseract"], packages: ["tesseract-ocr", "tesseract-ocr-eng"] },
  recording: { programs: ["ffmpeg"], packages: ["ffmpeg"] },
};

/** For the person who watches. No tool needs them. */
export const COMFORTS: Record<"bar" | "editor" | "files", Requirement> = {
  bar: { programs: ["tint2"], packages: ["tint2"] },
  editor: {
    programs: ["mousepad", "gedit", "gnome-text-editor", "xed", "pluma", "featherpad", "kate", "l3afpad", "geany"],
    packages: ["mousepad"],
  },
  files: {
    programs: ["pcmanfm", "thunar", "nemo", "caja", "pcmanfm-qt", "nautilus", "dolphin"],
    packages: ["pcmanfm", "gnome-themes-extra", "libgail-common", "libatk-adaptor"],
  },
};

const SCRIPT_BYTES = 16_384;
/** Neither kind of package can start inside another sandbox. */
const STARTS_PACKAGE = /^[^#\n]*(\/snap\/|\b(snap|flatpak) run\b)/m;

export function findPrograms(): Found {
  return Object.fromEntries(
    Object.entries(NEEDS).map(([need, requirement]) => [need, meet(requirement)]),
  );
}

export function meet({ programs, helper }: Requirement): string | undefined {
  return !helper || findProgram([helper]) ? findProgram(programs) : undefined;
}

export function findProgram(names: string[]): string | undefined {
  return names.flatMap((name) => name.startsWith("/") ? name : SYSTEM_PATH.split(":").map((at) => `${at}/${name}`))
    .find(isUsable);
}

function isUsable(path: string): boolean {
  try {
    const real = Deno.realPathSync(path);
    const { isFile, mode } = Deno.statSync(real);
    const isVisible = policy.system.paths.some((folder) => isWithin(real, folder));
    return isFile && Boolean(mode! & 0o111) && isVisible && !real.endsWith("/snap") && !startsPackage(real);
  } catch {
    return false;
  }
}

function startsPackage(path: string): boolean {
  using file = Deno.openSync(path);
  const bytes = new Uint8Array(SCRIPT_BYTES);
  const text = new TextDecoder().decode(bytes.subarray(0, file.readSync(bytes) ?? 0));
  return text.startsWith("#!") && STARTS_PACKAGE.test(text);
}
