// Makes a conversation fit for one provider, whichever providers it was held with.
import { isRecord } from "../base/shape.ts";
import type { Content } from "../mcp/outcome.ts";
import type { Message, ToolCall } from "./provider.ts";

const UNSEEN: Content = { type: "text", text: "[An image that you cannot see.]" };

/**
 * A reply keeps its wire form only for `wireOwner`. Other replies' calls get ids from their place in the conversation,
 * since another provider's ids may be too long, odd or repeated.
 */
export function portableHistory(messages: Message[], wireOwner: string, hasVision: boolean): Message[] {
  let awaited: ToolCall[] = [];
  return messages.map((message, place): Message => {
    if (message.role === "user") return message;
    if (message.role === "tool") {
      const content = hasVision
        ? message.content
        : message.content.map((block) => block.type === "image" ? UNSEEN : block);
      return { ...message, content, call: awaited.shift()! };
    }
    const isOwn = message.reply.wire?.provider === wireOwner;
    const calls = isOwn ? message.reply.calls : message.reply.calls.map(({ name, arguments: given }, index) => ({
      id: `call_${place}_${index}`,
      name: safeName(name),
      arguments: isRecord(given) ? given : {},
    }));
    awaited = [...calls];
    return isOwn ? message : { role: "assistant", reply: { ...message.reply, calls, wire: undefined } };
  });
}

/** A tool's name as every provider accepts it. */
export function safeName(name: string): string {
  return name.replace(/[^\w-]/g, "_").slice(0, 64) || "_";
}

export const IMAGES_FOLLOW = "The images from those tool results.";

/** For formats whose tool messages hold only text: after the last result of a batch, the images of the whole batch. */
export function imagesEndingAt(messages: Message[], place: number): (Content & { type: "image" })[] {
  if (messages[place + 1]?.role === "tool") return [];
  let first = place;
  while (messages[first - 1]?.role === "tool") first--;
  return messages.slice(first, place + 1).flatMap((message) => message.role === "tool" ? message.content : [])
    .filter((block) => block.type === "image");
}

export function dataUrl({ mimeType, data }: Content & { type: "image" }): string {
  return `data:${mimeType};base64,${data}`;
}
