// Installs Warrant as docs/install.md says, for the tests of that. It needs npm's registry, which tests cannot reach.
import { mustRun } from "./project.ts";

/**
 * The checkout is a repository of the files as they are now, committed or not, and is gone afterwards. Whoever installs
 * from git may have only Node, so this machine's Deno is hidden from that install.
 */
const SCRIPT = `set -e
mkdir "$1/checkout"
git ls-files -z --cached --others --exclude-standard | tar -cf - --null --ignore-failed-read -T - | tar --no-same-owner -xf - -C "$1/checkout"
cd "$1/checkout"
git init -q && git add -A && git -c user.name=Test -c user.email=test@example.com -c commit.gpgsign=false commit -qm Warrant
export npm_config_loglevel=error npm_config_audit=false npm_config_fund=false
mkdir "$1/no-deno" && printf '#!/bin/sh\\nexit 127\\n' > "$1/no-deno/deno" && chmod +x "$1/no-deno/deno"
PATH="$1/no-deno:$PATH" npm install -g --install-links --prefix "$1/git" "git+file://$1/checkout"
"$2" task --quiet package
npm install -g --prefix "$1/tarball" ./dist/warrant-*.tgz
npm install --ignore-scripts --prefix "$1/project" ./dist/warrant-*.tgz
cd .. && rm -rf checkout`;

/** Leaves npm's prefixes `git` and `tarball` in `folder`, and a `project` that depends on the tarball. */
export function installEveryWay(folder: string): Promise<void> {
  return mustRun(["sh", "-c", SCRIPT, "sh", folder, Deno.execPath()]);
}
