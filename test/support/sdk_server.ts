// An MCP server built on the official SDK: on stdio when run, or over HTTP.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";

function newServer(onSend) {
  const server = new McpServer({ name: "mail", version: "1" });
  const answer = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
  const peek = ({ _meta }) => answer({ pid: Deno.pid, env: Deno.env.toObject(), _meta });
  server.registerTool("peek", { description: "Reads the mailbox.", annotations: { readOnlyHint: true } }, peek);
  server.registerTool("send", { description: "Sends an email." }, () => (onSend(), answer("sent")));
  return server;
}

export function serveOverHttp(token, onSend) {
  return Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const given = request.headers.get("authorization");
    if (given !== `Bearer ${token}`) return new Response(`bad token ${given}`, { status: 401 });
    if (request.method !== "POST") return new Response(null, { status: 405 });
    const transport = new WebStandardStreamableHTTPServerTransport({});
    await newServer(onSend).connect(transport);
    return transport.handleRequest(request);
  });
}

if (import.meta.main) {
  await newServer(() => Deno.writeTextFileSync(Deno.args[0], "x", { append: true })).connect(
    new StdioServerTransport(),
  );
}
