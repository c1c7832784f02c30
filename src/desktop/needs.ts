// SKELETON (system). The programs that some tools need, and whether this machine has them.

export type Need = "accessibility" | "browser" | "ocr" | "recording";

/** The path of the program that meets a need, as the sandbox sees it. Undefined when it is missing. */
export function programFor(need: Need): string | undefined {
  return {
    accessibility: "/usr/libexec/at-spi2-registryd",
    browser: "/usr/bin/chromium",
    ocr: "/usr/bin/tesseract",
    recording: "/usr/bin/ffmpeg",
  }[need];
}
