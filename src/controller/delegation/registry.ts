// The catalogue's last layer: the agents of the public ACP registry, for an owner who opted in.
import { sha256 as digestOf } from "../../trail/objects.ts";
import { resolve } from "node:path";
import type { Compartment } from "../../base/compartment.ts";
import { failure, reasonOf } from "../../base/failure.ts";
import { infoOf } from "../../base/files.ts";
import { makePrivateFolder, variables } from "../../base/home.ts";
import { type Agent, isOnPath } from "./agent.ts";
import { download } from "./fetching.ts";
import { installAtomically, runStep } from "./install.ts";
import { type Binary, Index, type IndexEntry } from "./registry_index.ts";

const INDEX_WAIT_MS = 10_000;
const INDEX_KEPT_MS = 3_600_000;
const RETRY_MS = 60_000;
const PLATFORM = `${Deno.build.os}-${Deno.build.arch}`;

export class Registry {
  /** Why the index could not be had, the last time that it was tried. */
  problem?: string;
  readonly #cache: string;
  #index: IndexEntry[] = [];
  #freshUntil = 0;

  constructor(home: string, private readonly url: string, private readonly compartment: Compartment) {
    this.#cache = `${home}/registry-agents`;
  }

  /** Those that this machine can run. A registry that is down leaves the last index in place. */
  async agents(): Promise<Agent[]> {
    if (Date.now() >= this.#freshUntil) {
      try {
        const errand = { want: "index", url: this.url } as const;
        this.#index = Index.parse(
          await download(this.compartment, errand, this.url, AbortSignal.timeout(INDEX_WAIT_MS)),
        );
        this.#freshUntil = Date.now() + INDEX_KEPT_MS;
        this.problem = undefined;
      } catch (error) {
        this.#freshUntil = Date.now() + RETRY_MS;
        this.problem = reasonOf(error);
      }
    }
    return this.#index.flatMap((entry) => this.#runnable(entry) ?? []);
  }

  #runnable({ id, version, distribution: { npx, uvx, binary } }: IndexEntry): Agent | undefined {
    const listing = { id, version, source: "registry" } as const;
    const folder = `${this.#cache}/${id}-${version}`;
    if (npx && isOnPath("npx")) {
      // With a prefix of its own, npx takes neither a package nor a registry from the project.
      const prepare = (): Promise<void> => Promise.resolve(makePrivateFolder(`${this.#cache}/npx/lib`));
      return { listing, argv: ["npx", "--prefix", `${this.#cache}/npx`, "-y", npx.package, ...npx.args], prepare };
    }
    if (uvx && isOnPath("uvx")) return { listing, argv: ["uvx", uvx.package, ...uvx.args] };
    const build = binary?.[PLATFORM];
    if (!build || !/^[\da-f]{64}$/i.test(build.sha256 ?? "")) return undefined;
    // Named by the hash too, so that what was fetched under another hash is never run under this one.
    const place = `${folder}/${build.sha256!.toLowerCase()}`;
    const program = resolve(place, build.cmd);
    if (!program.startsWith(`${resolve(place)}/`)) return undefined;
    return { listing, argv: [program, ...build.args], prepare: (signal) => this.#install(build, place, signal) };
  }

  async #install(build: Binary, place: string, signal: AbortSignal): Promise<void> {
    if (infoOf(place)) return;
    await installAtomically(place, async (draft) => {
      const archive = `${draft}/.download`;
      await download(this.compartment, { want: "file", url: build.archive, path: archive }, this.url, signal);
      const found = await digestOf(await Deno.readFile(archive));
      if (found !== build.sha256!.toLowerCase()) {
        throw failure("delegation.wrongHash", { found, wanted: build.sha256! });
      }
      const program = resolve(draft, build.cmd);
      await this.#unpack(new URL(build.archive).pathname, archive, draft, program);
      const isInside = infoOf(program)?.isFile && Deno.realPathSync(program).startsWith(`${Deno.realPathSync(draft)}/`);
      if (!isInside) throw failure("delegation.noProgram", { path: build.cmd });
      Deno.chmodSync(program, 0o700);
    });
  }

  async #unpack(name: string, archive: string, cwd: string, program: string): Promise<void> {
    const argv = name.endsWith(".zip")
      ? [...this.compartment.program("unzip"), "-q", archive]
      : /\.(tar\.gz|tgz|tar\.bz2|tbz2)$/.test(name) &&
        [...this.compartment.program("tar"), "--no-same-owner", "-xf", archive];
    if (!argv) {
      makePrivateFolder(resolve(program, ".."));
      return Deno.renameSync(archive, program);
    }
    await runStep({ argv, env: variables(["PATH"]), cwd }, this.compartment.program("/bin/sh"));
    Deno.removeSync(archive);
  }
}
