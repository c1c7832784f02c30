// Docs and pages from the addresses that the operator configured.
import assert from "node:assert/strict";
import policy from "../policy/docs.json" with { type: "json" };
import { addressOf, isTemplate, isUnder } from "../src/ledger/docs/remote/address.ts";
import { LibraryProject, redirect } from "./support/libraries.ts";

Deno.test("what lies under an address", () => {
  const isAllowed = (text, scope = "https://docs.example/docs") =>
    Boolean(addressOf(text) && isUnder(addressOf(text), addressOf(scope)));
  for (const path of ["/docs", "/docs/", "/docs/a/b.html#part", "/x/../docs/a%20b", ":443/docs/v1..2"]) {
    assert(isAllowed(`https://docs.example${path}`), path);
  }
  const outside = [
    "/docs-evil",
    "/docs/../admin",
    "/docs/%2e%2e/admin",
    "/docs/..%2fadmin",
    "/docs/..;/admin",
    "/docs/%252e",
    "/docs\\..\\admin",
  ];
  for (
    const rest of [
      ...outside,
      "/docs/a?q=data",
      ".evil.example/docs",
      ":444/docs",
      "@evil.example/docs",
      `/docs/${"a".repeat(512)}`,
    ]
  ) {
    assert(!isAllowed(`https://docs.example${rest}`), rest);
  }
  for (
    const text of ["http://docs.example/docs", "https://ada:pw@docs.example/docs", "file:///docs", "https://*.example/"]
  ) {
    assert.equal(addressOf(text), undefined, text);
  }
  assert(isAllowed("https://docs.example/api?v=1", "https://docs.example/api?v=1"));
  assert(!isAllowed("https://docs.example/api/more", "https://docs.example/api?v=1"));
  assert.deepEqual(
    ["https://docs.example/{major}.{minor}/", "https://v{major}.example/", "https://docs.example/{topic}"].map(
      isTemplate,
    ),
    [true, false, false],
  );
});

Deno.test("versioned docs are fetched only when the source has no answer, as text, and the topic is not sent", async () => {
  await using s = new LibraryProject();
  s.lamp();
  const site = s.site({
    "/v1/1.2.0/":
      '<nav><a href="p2.html#top">Colour</a><a href="p3.html">Plugs</a><a href="/other">Colour</a></nav><p>Welcome',
    "/v1/1.2.0/p2.html":
      "<script>colour()</script><h2>Colour &amp; <em>warmth</em></h2><p>Set\n it.<p hidden>Unseen</p><pre>a\n  b</pre>",
  });
  s.config({ ledger: { docs: { lamp: [`${site.url}/v{major}/{version}/`] } } });
  assert.equal((await s.docs("lamp", "dimming")).results[0].source, "installed_source");
  assert.deepEqual(site.requests, []);

  const { results: [result] } = await s.docs("lamp", "colour privateword");
  assert.deepEqual([result.source, result.trust, result.untrusted], [
    "versioned_docs",
    "official_versioned_docs",
    true,
  ]);
  assert.deepEqual([result.url, result.excerpt], [
    `${site.url}/v1/1.2.0/p2.html`,
    "## Colour & warmth\nSet it.\na\n  b",
  ]);
  assert.deepEqual(site.paths(), ["/v1/1.2.0/", "/v1/1.2.0/p2.html"]);
  assert.doesNotMatch(JSON.stringify(site.requests), /colour|privateword/i);

  await s.cite({ kind: "docs", id: result.id });
  assert.equal(await s.claimStatus(), "supported");
  s.lock({ lamp: "1.3.0" });
  assert.equal(await s.claimStatus(), "stale");
  assert.equal(site.requests.length, 2);
});

Deno.test("a version that is not locked can be read and is no evidence, and one that is not plain is not sent", async () => {
  await using s = new LibraryProject();
  s.lamp();
  const site = s.site({ "/2.0.0": "<p>Dimming is new" });
  s.config({ ledger: { docs: { lamp: [`${site.url}/{version}`] } } });
  const { locked, results: [result], notes } = await s.docs("lamp", "dimming", { version: "2.0.0" });
  assert.deepEqual([locked, result.id, result.trust, result.excerpt], [false, undefined, undefined, "Dimming is new"]);
  assert.match(notes[0], /no evidence/);
  assert.deepEqual((await s.docs("lamp", "dimming", { version: "2.0.0-privateword" })).results, []);
  assert.deepEqual(site.paths(), ["/2.0.0"]);
});

Deno.test("docs at an address without the version are only a page", async () => {
  await using s = new LibraryProject();
  s.lock({ lamp: "1.2.0" });
  s.config({ ledger: { docs: { "npm:lamp": [`${s.site({ "/latest": "<p>Dimming" }).url}/latest`] } } });
  const [{ id, source }] = (await s.docs("lamp")).results;
  assert.equal(source, "page");
  await s.cite({ kind: "docs", id }, "external_fact");
  assert.equal(await s.claimStatus(), "supported");
});

Deno.test("a page is evidence until a later fetch gives other text, it is gone, or a day has passed", async () => {
  await using s = new LibraryProject();
  const site = s.site({ "/status/now": "<script>1</script><p>All is well" });
  s.config({ ledger: { pages: [`${site.url}/status`] } });
  const evidence = { kind: "page", url: `${site.url}/status/now` };
  const statusAfterFetching = async (page) => {
    site.pages["/status/now"] = page;
    await s.piped(["checkpoint"], { evidence: [evidence] });
    return await s.claimStatus();
  };
  await s.cite(evidence, "external_fact");
  assert.equal(await statusAfterFetching("<script>2</script><p>All is well"), "supported");
  assert.equal(await statusAfterFetching("<p>All is lost"), "stale");
  assert.equal(await statusAfterFetching(undefined), "stale");
  assert.equal(await statusAfterFetching("<p>All is well"), "supported");

  const [store] = Deno.readDirSync(`${s.home}/stores`);
  const shelf = `${s.home}/stores/${store.name}/docs/pages`;
  const [{ name }] = Deno.readDirSync(shelf);
  const revision = JSON.parse(Deno.readTextFileSync(`${shelf}/${name}`));
  Deno.writeTextFileSync(
    `${shelf}/${name}`,
    JSON.stringify({ ...revision, at: revision.at - policy.pages.maxAgeMs - 1 }),
  );
  assert.equal(await s.claimStatus(), "stale");
});

Deno.test("nothing is fetched off a configured address, and a bad answer is refused with its cause", async () => {
  await using s = new LibraryProject();
  const other = s.site({ "/docs/a": "<p>Elsewhere" });
  const site = s.site({
    "/docs/moved": redirect("here"),
    "/docs/here": "<p>Here",
    "/docs/up": redirect("/docs-evil"),
    "/docs/away": redirect(`${other.url}/docs/a`),
    "/docs/loop": redirect("/docs/loop"),
    "/docs/large": "a".repeat(policy.limits.pageBytes + 1),
    "/docs/picture": () => new Response("PNG", { headers: { "content-type": "image/png" } }),
  });
  s.config({ ledger: { pages: [`${site.url}/docs`] } });
  await s.cite({ kind: "page", url: `${site.url}/docs/moved` }, "external_fact");
  assert.equal(await s.claimStatus(), "supported");
  const refusals = {
    [`${other.url}/docs/a`]: /not under a configured address/,
    [`${site.url}/docs-evil`]: /not under a configured address/,
    [`${site.url}/docs/here?data=1`]: /not under a configured address/,
    [`${site.url.replace("//", "//ada:pw@")}/docs/here`]: /no user or password/,
    [`${site.url}/docs/up`]: /redirects away/,
    [`${site.url}/docs/away`]: /redirects away/,
    [`${site.url}/docs/loop`]: /more than 5 times/,
    [`${site.url}/docs/large`]: /larger than 4 MB/,
    [`${site.url}/docs/picture`]: /no text/,
    [`${site.url}/docs/absent`]: /HTTP 404/,
  };
  for (const [url, message] of Object.entries(refusals)) {
    assert.match(await s.refusal("checkpoint", { evidence: [{ kind: "page", url }] }), message, url);
  }
  assert.deepEqual([other.requests, site.paths().filter((path) => /evil|data/.test(path))], [[], []]);
});

Deno.test("an address that cannot be used is named by its place in the settings, and not quoted", async () => {
  await using s = new LibraryProject();
  s.lamp();
  s.config({ ledger: { docs: { lamp: ["https://ada:privateword@docs.example/{version}"] } } });
  const message = await s.refusal("docs", { library: "lamp", topic: "dimming" });
  assert.match(message, /ledger.docs.lamp\[0\]: must be an https address/);
  assert.doesNotMatch(message, /privateword/);
});
