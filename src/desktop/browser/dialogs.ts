import { ToolError } from "../tool.ts";
import { act } from "./acting.ts";
import type { Browser } from "./browser.ts";
import type { Tab } from "./tab.ts";
import type { Tabs } from "./tabs.ts";

/** Answers the dialog of the tab that was used last among those that have one. */
export async function answerDialog(
  browser: Browser,
  accept: boolean,
  text: string | undefined,
  signal: AbortSignal,
): Promise<string> {
  function choose({ all }: Tabs): Tab {
    const tab = all.findLast(({ dialog }) => dialog);
    if (!tab) throw new ToolError("No dialog is open. One that is drawn in the page is in browser_outline.");
    return tab;
  }

  async function unblock(tab: Tab): Promise<void> {
    const { dialog, session } = tab;
    const answer = { accept, promptText: text ?? dialog?.defaultPrompt };
    await browser.tabs.devtools.ask("Page.handleJavaScriptDialog", answer, { session, signal });
    // The page may have opened its next one already.
    if (tab.dialog === dialog) tab.dialog = undefined;
  }

  return `${accept ? "Accepted" : "Dismissed"} the dialog.\n${await act(browser, signal, { choose, unblock })}`;
}
