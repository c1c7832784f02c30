import { denoFlags } from "../src/base/grants.ts";
import { RUNTIME_FLAGS } from "../src/base/self.ts";

/**
 * A shell script, because only the command line can carry Deno's permissions. A build has its Deno in lib/. Installed
 * by npm, it takes the one that Node would find, but starts Node only if that package's install script has not run.
 */
export function launcher(): string {
  return `#!/bin/sh
self=$0
[ ! -L "$self" ] || self=$(realpath "$self")
case $self in */*) lib=\${self%/*}/lib ;; *) lib=./lib ;; esac
deno=$lib/deno
if [ ! -x "$deno" ]; then
  package=$lib/../../node_modules/deno
  [ -d "$package" ] || package=$lib/../../../deno
  deno=$package/deno
  if [ ! -x "$deno" ]; then
    [ -f "$package/bin.cjs" ] && deno=$(node "$package/bin.cjs" eval --no-config 'console.log(Deno.execPath())' </dev/null) ||
      { echo "Warrant cannot find the Deno that it was installed with. Install Warrant again." >&2; exit 1; }
  fi
fi
DENO_NO_UPDATE_CHECK=1 exec "$deno" run ${[...RUNTIME_FLAGS, ...denoFlags()].join(" ")} "$lib/main.js" "$@"
`;
}
