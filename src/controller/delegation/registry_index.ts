// The part of the ACP registry's index that Warrant uses.
import * as z from "zod/mini";

const Text = z.string().check(z.maxLength(2_048));
const Arguments = z._default(z.array(Text).check(z.maxLength(64)), []);
/** It must not pass for an option, a path or an address. */
const Package = z.object({
  package: z.string().check(z.regex(/^(@[\w.-]+\/)?\w[\w.@=+[\],-]{0,200}$/)),
  args: Arguments,
});
const Binary = z.object({ archive: Text, cmd: Text, sha256: z.optional(Text), args: Arguments });
export type Binary = z.infer<typeof Binary>;

/** Its id and version name a folder. */
export const IndexEntry = z.object({
  id: z.string().check(z.regex(/^[a-z0-9][a-z0-9._-]{0,63}$/)),
  version: z.string().check(z.regex(/^[\w.+-]{1,64}$/)),
  distribution: z.object({
    npx: z.optional(Package),
    uvx: z.optional(Package),
    binary: z.optional(z.record(z.string(), Binary)),
  }),
});
export type IndexEntry = z.infer<typeof IndexEntry>;

export const Index = z.array(IndexEntry).check(z.maxLength(1_000));
