import { failure } from "../base/failure.ts";
import { capture, type Launch } from "./executor.ts";

// Each way out that works prints its name. The last line shows that the script ran at all.
const PROBE = `
  [ "$EUID" != 0 ] || echo root
  [ ! -e "$1" ] || echo files
  [ ! -w /usr ] || echo system
  ! (exec 3<>"/dev/tcp/127.0.0.1/$2") 2>/dev/null || echo network
  echo probed`;

const APPARMOR_PROFILE = `abi <abi/4.0>,
include <tunables/global>
profile bwrap /usr/bin/bwrap flags=(unconfined) {
  userns,
}`;

/** Tries to get out of the sandbox that `sandbox` starts, and throws unless every try fails. */
export async function proveSandbox(sandbox: Launch, home: string): Promise<void> {
  const canary = Deno.makeTempFileSync({ dir: home, prefix: "canary-" });
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const argv = [...sandbox.argv, "/bin/bash", "-c", PROBE, "canary", canary, String(listener.addr.port)];
  const { stdout, stderr } = await capture({ ...sandbox, argv }, 30_000).finally(() => Deno.removeSync(canary));

  const lines = stdout.trim().split("\n");
  if (lines.pop() !== "probed") {
    const reason = stderr.trim();
    const lacksNamespaces = /namespace|uid map|RTM_NEWADDR/i.test(reason);
    throw failure(lacksNamespaces ? "sandbox.noNamespaces" : "sandbox.cannotStart", {
      reason,
      profile: APPARMOR_PROFILE,
    });
  }
  if (lines.length > 0) throw failure("sandbox.leaks", { ways: lines.join(", ") });
}
