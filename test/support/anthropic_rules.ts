// What Anthropic's Messages API refuses, so that the mock refuses it too.
import { hash } from "node:crypto";

const blocksOf = ({ content }) => typeof content === "string" ? [{ type: "text", text: content }] : content;
const withInner = (block) =>
  block.type === "tool_result" ? [block, ...blocksOf({ content: block.content ?? [] })] : [block];
export const allBlocks = (body) => body.messages.flatMap(blocksOf).flatMap(withInner);
export const withoutCacheMarks = (value) =>
  JSON.stringify(value, (key, inner) => key === "cache_control" ? undefined : inner);

/** A thinking block is bound to everything before it. */
export function signatureAfter({ tools, system }, messages) {
  return hash("sha256", withoutCacheMarks([tools, system, messages]));
}

export function imageSize({ source }) {
  const bytes = Uint8Array.fromBase64(source.data.slice(0, 400));
  if (source.media_type !== "image/png") return { width: 1, height: 1 };
  const header = new DataView(bytes.buffer);
  return { width: header.getUint32(16), height: header.getUint32(20) };
}

/** The message of the 400 that this request would get, if any. */
export function problemWith(body, headers, { window, thought }) {
  const { tools = [], messages } = body;
  const blocks = allBlocks(body);
  const images = blocks.filter(({ type }) => type === "image");
  const sampling = ["temperature", "top_p", "top_k"].find((key) => key in body);
  const tokens = Math.ceil(JSON.stringify(body, (key, value) => key === "data" ? "" : value).length / 4);
  const longestSide = images.length > 20 ? 2000 : 8000;

  if (!headers.get("anthropic-version")) return "anthropic-version: header is required";
  if (!body.model || !Number.isInteger(body.max_tokens)) return "model and max_tokens are required";
  if (sampling) return `${sampling}: not supported`;
  if (body.thinking?.block_binding && !headers.get("anthropic-beta")?.includes("thinking-binding-controls")) {
    return "thinking.block_binding: Extra inputs are not permitted";
  }
  if (body.thinking?.type === "adaptive" && body.model.includes("haiku-4-5")) {
    return "adaptive thinking is not supported";
  }
  if (new Set(tools.map(({ name }) => name)).size < tools.length) return "tools: Tool names must be unique";
  const ids = blocks.filter(({ type }) => type === "tool_use").map(({ id }) => id);
  if (new Set(ids).size < ids.length) return "tool_use ids must be unique";
  if (JSON.stringify(body).split('"cache_control":').length > 5) return "A maximum of 4 blocks with cache_control";
  if (messages[0]?.role !== "user" || messages.at(-1).role === "assistant") {
    return "messages must start and end with user";
  }
  if (messages.some((message) => blocksOf(message).length === 0)) return "messages: content must not be empty";
  if (blocks.some(({ type, text }) => type === "text" && !text.trim())) return "text content blocks must be non-empty";
  if (blocks.some(({ text = "" }) => !text.isWellFormed())) {
    return "The request body is not valid JSON: no low surrogate";
  }
  if (images.length > 100 || images.some((image) => Math.max(...Object.values(imageSize(image))) > longestSide)) {
    return "At least one of the image dimensions exceed max allowed size";
  }
  if (images.some(({ source }) => source.data.length > 5 << 20)) return "image exceeds 5 MB maximum";
  if (tokens > window) return `prompt is too long: ${tokens} tokens > ${window} maximum`;
  return tools.map(toolProblem).find(Boolean) ??
    messages.map((_, at) => messageProblem(body, at, thought)).find(Boolean);
}

function toolProblem({ name, input_schema: schema }) {
  if (!/^[\w-]{1,64}$/.test(name)) return `tools.name: ${name} should match pattern`;
  if (schema?.type !== "object") return `${name}.input_schema.type: Input should be 'object'`;
  if (schema.anyOf || schema.oneOf || schema.allOf) {
    return "input_schema does not support oneOf, allOf, or anyOf at the top level";
  }
  if (Object.keys(schema.properties ?? {}).some((key) => !/^[\w.-]{1,64}$/.test(key))) {
    return "Property keys should match pattern";
  }
  if (/"(nullable|x-[\w-]+)":/.test(JSON.stringify(schema))) return "input_schema: unknown keyword";
}

function messageProblem(body, at, thought) {
  const blocks = blocksOf(body.messages[at]);
  const uses = blocks.filter(({ type }) => type === "tool_use");
  const answers = blocksOf(body.messages[at + 1] ?? { content: [] }).slice(0, uses.length).map((block) =>
    block.tool_use_id
  );
  const asked = at > 0 ? blocksOf(body.messages[at - 1]).map(({ id }) => id) : [];
  if (uses.some(({ id }) => !answers.includes(id))) {
    return "tool_use ids were found without tool_result blocks immediately after";
  }
  if (uses.some(({ id, input }) => !/^[\w-]+$/.test(id) || typeof input !== "object")) {
    return "tool_use: bad id or input";
  }
  for (const { tool_use_id, is_error, content } of blocks.filter(({ type }) => type === "tool_result")) {
    if (!asked.includes(tool_use_id)) return `unexpected tool_use_id ${tool_use_id}`;
    if (is_error && content.some(({ type }) => type !== "text")) {
      return "all content must be type text if is_error is true";
    }
  }
  if (uses.some(({ id }) => thought.has(id)) && blocks[0].type !== "thinking") {
    return "Expected thinking, but found tool_use";
  }
  const isStale = ({ type, signature }) =>
    type === "thinking" && signature !== signatureAfter(body, body.messages.slice(0, at));
  if (blocks.some(isStale) && body.thinking?.block_binding?.prefix_mismatch_behavior !== "drop_block") {
    return "thinking block is bound to a different conversation";
  }
}
