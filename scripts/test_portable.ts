// `deno task test:portable`: the black-box tests that need neither Linux's namespaces nor a desktop.
import { mustRun } from "./project.ts";
import { suiteEnvironment } from "./suite.ts";

if (!Deno.env.has("WARRANT_BIN")) await mustRun([Deno.execPath(), "task", "--quiet", "build"]);
for (const [name, value] of Object.entries(await suiteEnvironment())) Deno.env.set(name, value);
await mustRun([Deno.execPath(), "test", "-A", "--no-check", "test/portable_test.ts"], "stdout");
