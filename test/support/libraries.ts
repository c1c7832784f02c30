// A project with libraries in it, and a docs site on loopback.
import assert from "node:assert/strict";
import { LedgerProject } from "./ledger.ts";

export class LibraryProject extends LedgerProject {
  /** Each by its path from the scratch folder. What is not text is written as JSON. */
  files(files) {
    for (const [name, content] of Object.entries(files)) {
      this.file(name, typeof content === "string" ? content : JSON.stringify(content));
    }
  }

  /** An npm package whose README names its version. */
  install(folder, version, files = {}) {
    const all = { "package.json": { version }, "README.md": `## Dimming\n\nDims as of ${version}.\n`, ...files };
    this.files(Object.fromEntries(Object.entries(all).map(([name, content]) => [`${folder}/${name}`, content])));
  }

  lock(versions) {
    const packages = Object.entries(versions).map(([name, version]) => [`node_modules/${name}`, { version }]);
    this.files({ "app/package-lock.json": { lockfileVersion: 3, packages: Object.fromEntries(packages) } });
  }

  /** lamp 1.2.0, locked and installed. */
  lamp(files) {
    this.lock({ lamp: "1.2.0" });
    this.install("app/node_modules/lamp", "1.2.0", files);
  }

  async docs(library, topic = "dimming", more = {}, options = {}) {
    const { code, stdout, stderr } = await this.piped(["docs", "--json"], { library, topic, ...more }, options);
    assert(stdout, stderr);
    return { code, ...JSON.parse(stdout) };
  }

  /** The version, and the path of the best result. */
  async found(library, more, options) {
    const { version, results, notes } = await this.docs(library, "dimming", more, options);
    assert(results.length > 0, notes.join(" "));
    return [version, results[0].path.replace(this.userHome, "~")];
  }

  /** Starts a run whose one claim rests on `evidence`. */
  async cite(evidence, kind = "dependency_fact") {
    await this.ask("assess", {
      summary: "Read",
      task_kind: "docs",
      claims: [{ text: "It dims", kind, materiality: "critical" }],
    });
    await this.ask("checkpoint", {
      evidence: [{ claim: "c1", ...evidence }],
      claims: [{ id: "c1", status: "supported" }],
    });
  }

  async claimStatus() {
    return (await this.ask("verify")).unresolved.find(({ id }) => id === "c1")?.status ?? "supported";
  }

  /** `pages` gives HTML, or a function that gives a response, by path. It may be changed later. */
  site(pages) {
    const requests = [];
    const server = this.use(Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
      const { pathname, search } = new URL(request.url);
      requests.push({ path: pathname + search, headers: JSON.stringify([...request.headers]) });
      const page = pages[pathname];
      if (page === undefined) return new Response("", { status: 404 });
      return typeof page === "function" ? page() : new Response(page, { headers: { "content-type": "text/html" } });
    }));
    return {
      url: `http://127.0.0.1:${server.addr.port}`,
      pages,
      requests,
      paths: () => requests.map(({ path }) => path),
    };
  }
}

export const redirect = (location) => () => new Response(null, { status: 302, headers: { location } });
