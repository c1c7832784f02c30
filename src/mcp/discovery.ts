import { failure, reasonOf } from "../base/failure.ts";
import { absolute } from "../base/home.ts";
import { t } from "../base/language.ts";
import { tryToOpen } from "../base/socket.ts";

export interface Surroundings {
  os: string;
  /** The `--sock` flag. */
  flag?: string;
  variable(name: string): string | undefined;
  /** Where docker keeps the SentinelDesk volume, if it says that there is one. */
  askDocker(): Promise<string | undefined>;
  builtInSocket: string;
}

export interface Found {
  socket: string;
  /** Nothing listens there yet: it is the built-in desktop's, and that may be started. */
  needsStart: boolean;
}

interface Candidate {
  path: string;
  /** The user named it, so no other will do. */
  isExact?: boolean;
  /** A desktop is meant to be here, even if the socket is absent. */
  isExpected?: boolean;
  /** Only root may look into docker's folder, so a refusal on the way there says nothing about a desktop. */
  isGuess?: boolean;
}

const SENTINELDESK_FOLDER = "/run/sentineldesk";

/** Finds the desktop to drive by opening each candidate in turn. A failure lists them all. */
export async function discover(surroundings: Surroundings): Promise<Found> {
  const tried: string[] = [];
  const listing = (): string => tried.join("\n");
  let isDesktopExpected = false;

  for await (const { path, isExact, isExpected, isGuess } of candidates(surroundings)) {
    const error = await tryToOpen(path);
    if (!error) return { socket: path, needsStart: false };
    tried.push(t("discovery.tried", { path, reason: reasonOf(error) }));
    const isOurs = path === surroundings.builtInSocket;
    if (error instanceof Deno.errors.PermissionDenied && (!isGuess || exists(path))) {
      throw failure("discovery.refused", { path, tried: listing() });
    }
    if (isExact) throw failure("discovery.named", { tried: listing() });
    isDesktopExpected ||= Boolean(isExpected) || (!isOurs && exists(path));
  }
  if (isDesktopExpected) throw failure("discovery.down", { tried: listing() });
  return { socket: surroundings.builtInSocket, needsStart: true };
}

/** The built-in desktop runs only on Linux, so elsewhere a run that finds none goes on without. */
export function goesWithoutDesktop(os: string, found: Found | undefined): boolean {
  return os !== "linux" && found?.needsStart === true;
}

async function* candidates({ os, flag, variable, askDocker, builtInSocket }: Surroundings): AsyncGenerator<Candidate> {
  const named = flag ?? variable("WARRANT_SOCK") ?? variable("SENTINELDESK_SOCK");
  if (named !== undefined) yield { path: absolute(named), isExact: true };
  const general = variable("MCP_SOCK");
  if (general) yield { path: absolute(general), isExpected: true };
  yield { path: `${SENTINELDESK_FOLDER}/mcp.sock`, isExpected: exists(SENTINELDESK_FOLDER) };
  const runtime = variable("XDG_RUNTIME_DIR");
  if (runtime) yield { path: `${absolute(runtime)}/sentineldesk-mcp.sock`, isGuess: true };
  // Elsewhere docker's volumes are inside a virtual machine, so the path that it gives is none of ours.
  const volume = os === "linux" ? await askDocker() : undefined;
  if (volume) yield { path: `${volume}/mcp.sock`, isExpected: true };
  else yield { path: "/var/lib/docker/volumes/sentineldesk-run/_data/mcp.sock", isGuess: true };
  yield { path: builtInSocket };
}

function exists(path: string): boolean {
  try {
    return Boolean(Deno.lstatSync(path));
  } catch {
    return false;
  }
}
