// The panel in a real Chromium, used as a person would use it.
import assert from "node:assert/strict";
import puppeteer from "puppeteer-core";
import { eventually, exists } from "./scratch.ts";

const PATIENCE_MS = 60_000;
const PROGRAM = ["/usr/bin/chromium", "/usr/bin/chromium-browser"];

export async function openPanel(scratch, address, viewport = { width: 1440, height: 860 }) {
  const downloads = scratch.folder("downloads");
  const browser = await puppeteer.launch({
    executablePath: PROGRAM.find(exists),
    userDataDir: scratch.folder("chromium"),
    env: { HOME: scratch.folder("chromium"), PATH: scratch.env.PATH },
    // The suite runs as root in its namespaces, where Chromium will not start its own sandbox.
    args: ["--no-sandbox", "--disable-gpu", "--lang=en-US"],
    defaultViewport: viewport,
    downloadBehavior: { policy: "allow", downloadPath: downloads },
    timeout: PATIENCE_MS,
  });
  scratch.use({ [Symbol.asyncDispose]: () => browser.close() });
  const [page] = await browser.pages();
  const panel = new Panel(page, downloads);
  await page.goto(address);
  await page.waitForSelector(".cover");
  return panel;
}

class Panel {
  /** Console errors, which include the content policy's, and exceptions. */
  problems = [];
  requested = [];

  constructor(page, downloads) {
    Object.assign(this, { page, downloads, keyboard: page.keyboard });
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("console", (message) => {
      if (message.type() === "error") this.problems.push(`${message.text()} ${message.location().url}`);
    });
    page.on("pageerror", (error) => this.problems.push(error.message));
    page.on("request", (request) => this.requested.push(request.url()));
  }

  texts(selector) {
    return this.page.$$eval(selector, (found) => found.map((element) => element.innerText));
  }

  async shows(text, selector = "body") {
    let seen;
    await eventually(
      async () => (seen = (await this.texts(selector)).join("\n")).includes(text),
      () => `"${text}" in ${selector}: ${seen} ${this.problems}`,
    );
  }

  lacks(selector) {
    return eventually(async () => (await this.texts(selector)).length === 0, () => `the end of ${selector}`);
  }

  /** Clicks the button whose name begins so, once it can be clicked. */
  async press(name) {
    const button = await this.page.waitForFunction(
      (name) =>
        [...document.querySelectorAll("dialog[open] button, main:not(:has(dialog[open])) button")].find((button) =>
          !button.disabled && (button.ariaLabel ?? button.innerText).startsWith(name)
        ),
      { polling: 20 },
      name,
    );
    await button.click();
  }

  async say(text) {
    await this.page.focus("#message");
    await this.keyboard.sendCharacter(text);
    await this.keyboard.press("Enter");
  }

  /** The name of what has the focus. */
  focused() {
    return this.page.evaluate(() => {
      const { ariaLabel, innerText, tagName } = document.activeElement;
      return ariaLabel || innerText || tagName;
    });
  }

  /** Presses Shift+Tab until the focus is there. */
  async tabBackTo(name) {
    await this.keyboard.down("Shift");
    for (let left = 30; !(await this.focused()).startsWith(name); left--) {
      assert(left > 0, `Tab never reaches ${name}`);
      await this.keyboard.press("Tab");
    }
    await this.keyboard.up("Shift");
  }

  /** How many pixels of the desktop's screen are of this colour, near enough. */
  pixelsOf(colour) {
    return this.page.$eval("canvas", (canvas, colour) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      let count = 0;
      for (let at = 0; at < data.length; at += 4) {
        if (colour.every((level, channel) => Math.abs(data[at + channel] - level) < 8)) count++;
      }
      return count;
    }, colour);
  }

  async downloaded(name) {
    await eventually(() => exists(`${this.downloads}/${name}`));
    return Deno.readTextFileSync(`${this.downloads}/${name}`);
  }
}
