// Keeps each tab's state up to date with what its page announces.
import * as z from "zod";
import { oneLine } from "../../base/text.ts";
import type { Tab } from "./tab.ts";
import type { Tabs } from "./tabs.ts";

const AWAITED_REQUESTS = ["Document", "Fetch", "XHR"];
const text = z.string();

export function followPages(tabs: Tabs): void {
  function on<Shape extends z.ZodRawShape>(
    event: string,
    shape: Shape,
    update: (tab: Tab, params: z.output<z.ZodObject<Shape>>, session: string) => unknown,
  ): void {
    tabs.devtools.on(event, z.object(shape), (params, session) => {
      const tab = tabs.ofSession(session);
      if (!tab) return;
      update(tab, params, session);
      tab.checkVisits();
      tabs.changed.ring();
    });
  }

  function startLoading(tab: Tab, { frameId, navigationType }: { frameId: string; navigationType?: string }): void {
    if (frameId !== tab.target || /sameDocument/i.test(navigationType ?? "")) return;
    tab.loading = "document";
    if (tab.activity) tab.activity.navigations++;
  }

  on("Page.frameStartedLoading", { frameId: text }, startLoading);
  // The only word of a navigation from a page that never finished loading.
  on("Page.frameStartedNavigating", { frameId: text, navigationType: text }, startLoading);
  on("Page.domContentEventFired", {}, (tab, _, session) => session === tab.session && (tab.loading &&= "resources"));
  on("Page.frameStoppedLoading", { frameId: text }, (tab, { frameId }) => {
    if (frameId === tab.target) tab.loading = undefined;
  });
  on("Page.javascriptDialogOpening", { type: text, message: text, defaultPrompt: text.optional() }, (tab, dialog) => {
    tab.dialog = dialog;
  });
  on("Page.javascriptDialogClosed", {}, (tab) => tab.dialog = undefined);
  on("Page.windowOpen", {}, ({ activity }) => activity && activity.windowsOpened++);
  on(
    "Page.fileChooserOpened",
    { backendNodeId: z.number(), mode: text },
    ({ activity }, { backendNodeId, mode }, session) => {
      if (activity) activity.chooser = { session, node: backendNodeId, takesMany: mode === "selectMultiple" };
    },
  );
  on("Inspector.targetCrashed", {}, (tab, _, session) => tab.hasCrashed ||= session === tab.session);
  on("Inspector.targetReloadedAfterCrash", {}, (tab, _, session) => tab.hasCrashed &&= session !== tab.session);

  const sent = { requestId: text, type: text, frameId: text, request: z.object({ url: text }) };
  on("Network.requestWillBeSent", sent, ({ activity, target }, { requestId, type, frameId, request }) => {
    if (!activity || !AWAITED_REQUESTS.includes(type)) return;
    if (type === "Document" && frameId === target) {
      activity.request = { id: requestId, url: request.url };
      activity.requests.clear();
    } else activity.requests.add(requestId);
  });
  const response = z.object({ status: z.number(), statusText: text });
  on(
    "Network.responseReceived",
    { requestId: text, type: text, response },
    ({ activity }, { requestId, type, response }) => {
      // A frame that moves to another process ends its request there, unheard.
      if (type === "Document") activity?.requests.delete(requestId);
      if (activity?.request?.id !== requestId || response.status < 400) return;
      activity.request.status = oneLine(`${response.status} ${response.statusText}`, 400);
    },
  );
  on("Network.loadingFinished", { requestId: text }, (tab, { requestId }) => tab.activity?.requests.delete(requestId));
  on("Network.loadingFailed", { requestId: text, errorText: text }, ({ activity }, { requestId, errorText }) => {
    activity?.requests.delete(requestId);
    if (activity?.request?.id === requestId) activity.request.failure = oneLine(errorText, 100);
  });
}
