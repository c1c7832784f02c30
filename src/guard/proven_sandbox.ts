// The operating system's sandbox, which nobody is given before it has held against the canary.
import policy from "../../policy/sandbox.json" with { type: "json" };
import type { Compartment } from "../base/compartment.ts";
import { failure, unlessMissing } from "../base/failure.ts";
import { infoOf } from "../base/files.ts";
import { makePrivateFolder } from "../base/home.ts";
import { proveSandbox } from "./canary.ts";
import { type Bubblewrap, TRUSTED_PATH, withBubblewrap, withSeatbelt } from "./confine.ts";
import type { Enclosure, Mount } from "./enclosure.ts";
import { capture, type Launch } from "./executor.ts";
import { findProgram } from "./programs.ts";
import { kindOf, type RootRules } from "./roots.ts";
import { guardFolder } from "./stand_ins.ts";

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

const WITH_OVERLAYS = "\noverlays";

/** The proof holds for a day, and for this very program and profile. */
export async function provenSandbox(compartment: Pick<Compartment, "program">, rules: RootRules): Promise<Confine> {
  const installed = (wanted: string): string => {
    const name = compartment.program(wanted)[0]!;
    const program = findProgram(name, "/", TRUSTED_PATH.split(":"));
    if (!program) throw failure("guard.noSandbox", { name });
    return program;
  };
  const program = installed(IS_DARWIN ? "sandbox-exec" : "bwrap");
  const bubblewrap = IS_DARWIN ? undefined : { program, setsid: installed("setsid"), rules, overlaid: [] };
  const confining = (overlaid: string[]): Confine => (enclosure) =>
    bubblewrap ? withBubblewrap(enclosure, { ...bubblewrap, overlaid }) : withSeatbelt(enclosure, program);

  const bare = await confining([])(BARE);
  const proof = JSON.stringify([new Date().toDateString(), infoOf(program)?.ctime, bare.argv]);
  const path = proofPath(rules.warrantHome);
  let stored = kindOf(path) && Deno.readTextFileSync(path);
  if (!stored?.startsWith(proof)) {
    makePrivateFolder(guardFolder(rules.warrantHome));
    await proveSandbox(bare, rules.warrantHome);
    stored = proof + (bubblewrap && await canOverlay(bubblewrap) ? WITH_OVERLAYS : "");
    Deno.writeTextFileSync(path, stored, { mode: 0o600 });
  }
  return confining(stored.endsWith(WITH_OVERLAYS) ? policy.commands.overlaid : []);
}

function proofPath(home: string): string {
  return `${guardFolder(home)}/proof`;
}

/** Overlays stop working when something is mounted among the programs. Gives whether a command's output says so. */
export function dropOutdatedProof(home: string, output: string): boolean {
  if (!output.startsWith("bwrap: Can't make overlay mount")) return false;
  unlessMissing(() => Deno.removeSync(proofPath(home)));
  return true;
}

/** That takes bubblewrap 0.11, Linux 5.11, and folders with nothing mounted in them. */
async function canOverlay(bubblewrap: Bubblewrap): Promise<boolean> {
  const { overlaid } = policy.commands;
  const mounts = overlaid.filter((path) => kindOf(path)?.isDirectory)
    .map((path): Mount => ({ path, access: "hideNames", names: ["env"] }));
  const enclosure = { ...BARE, mounts, argv: ["/bin/sh", "-c", "! /usr/bin/env true"] };
  return (await capture(await withBubblewrap(enclosure, { ...bubblewrap, overlaid }), 30_000)).exitCode === 0;
}
