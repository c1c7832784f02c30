// The operating system's sandbox, which nobody is given before it has held against the canary.
import type { Compartment } from "../base/compartment.ts";
import { failure } from "../base/failure.ts";
import { infoOf } from "../base/files.ts";
import { makePrivateFolder } from "../base/home.ts";
import { proveSandbox } from "./canary.ts";
import { guardFolder, TRUSTED_PATH, withBubblewrap, withSeatbelt } from "./confine.ts";
import type { Enclosure } from "./enclosure.ts";
import type { Launch } from "./executor.ts";
import { findProgram } from "./programs.ts";
import { kindOf, type RootRules } from "./roots.ts";

export type Confine = (enclosure: Enclosure) => Launch | Promise<Launch>;

export const IS_DARWIN = Deno.build.os === "darwin";
export const BARE: Enclosure = {
  argv: [],
  cwd: "/",
  env: { PATH: TRUSTED_PATH },
  mounts: [],
  network: false,
  isWritable: false,
};

/** The proof holds for a day, and for this very program and profile. */
export async function provenSandbox(compartment: Pick<Compartment, "program">, rules: RootRules): Promise<Confine> {
  const [name] = compartment.program(IS_DARWIN ? "sandbox-exec" : "bwrap");
  const program = findProgram(name!, "/", TRUSTED_PATH.split(":"));
  if (!program) throw failure("guard.noSandbox", { name: name! });
  const confine: Confine = (enclosure) =>
    IS_DARWIN ? withSeatbelt(enclosure, program) : withBubblewrap(enclosure, program, rules);
  const { argv, env } = await confine(BARE);
  const proof = JSON.stringify([new Date().toDateString(), infoOf(program)?.ctime, argv]);
  const path = `${guardFolder(rules.warrantHome)}/proof`;
  if (kindOf(path) && Deno.readTextFileSync(path) === proof) return confine;
  makePrivateFolder(guardFolder(rules.warrantHome));
  await proveSandbox(argv, env, rules.warrantHome);
  Deno.writeTextFileSync(path, proof, { mode: 0o600 });
  return confine;
}
