// SKELETON (docs). Imported by the MCP Worker, so it imports only zod.
import * as z from "zod/mini";

export const DOCS_DESCRIPTION = "Looks a topic up in the version of a library that this project has locked.";

export const DocsInput = z.strictObject({
  library: z.string(),
  topic: z.string(),
  version: z.optional(z.string()),
  project_root: z.optional(z.string()),
});
