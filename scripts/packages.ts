// Installs the Debian packages that a task needs. The product itself never does.
import { findPrograms } from "../src/desktop/system/installed.ts";
import { exists, findProgram, mustRun } from "./project.ts";

/** Each package, and a program or file that shows it is there. */
export type Packages = Record<string, string>;

/** Left out where the machine has a browser of another name, and on Ubuntu, whose package is a snap. */
const BROWSER: Packages = findPrograms().browser || isUbuntu() ? {} : { chromium: "chromium" };

function isUbuntu(): boolean {
  return exists("/etc/os-release") && /^ID=ubuntu$/m.test(Deno.readTextFileSync("/etc/os-release"));
}

export const DESKTOP_PACKAGES: Packages = {
  bubblewrap: "bwrap",
  "tigervnc-standalone-server": "Xvnc",
  openbox: "openbox",
  xterm: "xterm",
  tmux: "tmux",
  "fonts-dejavu-core": "/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf",
  "xfonts-base": "/usr/share/fonts/X11/misc/fonts.alias",
  "at-spi2-core": "/usr/libexec/at-spi2-registryd",
  "dbus-daemon": "dbus-daemon",
  tint2: "tint2",
  mousepad: "mousepad",
  pcmanfm: "pcmanfm",
  "libfm-modules": "/usr/share/doc/libfm-modules/copyright",
  "librsvg2-common": "/usr/share/doc/librsvg2-common/copyright",
  // The file manager is a GTK 2 program, which needs these to look like the rest and to tell of its widgets.
  "gnome-themes-extra": "/usr/share/themes/Adwaita/gtk-2.0/gtkrc",
  "libgail-common": "/usr/share/doc/libgail-common/copyright",
  "libatk-adaptor": "/usr/share/doc/libatk-adaptor/copyright",
  "tesseract-ocr": "tesseract",
  ffmpeg: "ffmpeg",
  ...BROWSER,
};

/** Tests isolate themselves with the first two, get a terminal from the third, look at the screen, and use the rest. */
export const TEST_PACKAGES: Packages = {
  iproute2: "ip",
  "util-linux": "unshare",
  bsdutils: "script",
  "x11-utils": "xwininfo",
  xdotool: "xdotool",
  strace: "strace",
  procps: "pkill",
  git: "git",
  zsh: "zsh",
  fish: "fish",
  openssl: "openssl",
  scrot: "scrot",
  wmctrl: "wmctrl",
  zenity: "zenity",
  xclip: "xclip",
  "x11-xkb-utils": "setxkbmap",
};

/** Whether all are there afterwards. */
export async function installPackages(packages: Packages): Promise<boolean> {
  const isDebian = exists("/etc/debian_version") && findProgram("apt-get") !== undefined;
  // Other systems keep fonts elsewhere, so only programs are looked for there.
  const missing = Object.keys(packages).filter((name) =>
    packages[name]!.startsWith("/") ? isDebian && !exists(packages[name]!) : !findProgram(packages[name]!)
  );
  if (missing.length === 0) return true;
  if (!isDebian) {
    console.error(`Install these with your system's package manager (Debian's names): ${missing.join(" ")}`);
    return false;
  }
  const install = ["install", "-y", "-qq", "--no-install-recommends", ...missing];
  const isRoot = Deno.uid() === 0;
  if (!isRoot && !(findProgram("sudo") && confirm(`Install ${missing.join(", ")} with sudo?`))) {
    console.error(`Packages are missing. As root, run: apt-get update && apt-get install ${missing.join(" ")}`);
    return false;
  }
  console.error(`Installing ${missing.join(", ")}.`);
  const apt = [
    ...isRoot ? [] : ["sudo"],
    "env",
    "DEBIAN_FRONTEND=noninteractive",
    "apt-get",
    "-o",
    "DPkg::Lock::Timeout=120",
  ];
  // One unreachable source fails the update, and the install may work all the same.
  await mustRun(["sh", "-c", '"$@" || true', "sh", ...apt, "update", "-qq"]);
  await mustRun([...apt, ...install]);
  return true;
}
