// How Chromium is started: on a pipe, behind the proxy, and with nothing to say for itself.
import { INSIDE } from "../layout.ts";
import { PROXY_ADDRESS } from "../network/environment.ts";
import type { Program, Programs, StartOptions } from "../programs.ts";

export const DOWNLOADS = `${INSIDE.home}/Downloads`;
/** Not Chromium's usual profile, so a Chromium that was started by hand is a separate browser. */
const PROFILE = `${INSIDE.home}/.config/warrant-browser`;
/** For the services that have no switch. Chromium refuses this port without dialling it. */
const NOWHERE = "https://localhost:1/";

const FEATURES_OFF = [
  "AimEnabled",
  "AimServerEligibilityEnabled",
  "AutofillServerCommunication",
  // A page that is kept alive out of sight would keep its frames and refs too.
  "BackForwardCache",
  "CertificateTransparencyComponentUpdater",
  "DialMediaRouteProvider",
  "HttpsUpgrades",
  "HttpsFirstBalancedModeAutoEnable",
  "LensOverlay",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "PreconnectToSearch",
  "Prerender2",
  "PrivacySandboxSettings4",
  "Translate",
];

const FLAGS = [
  "--remote-debugging-pipe",
  `--proxy-server=http://${PROXY_ADDRESS.hostname}:${PROXY_ADDRESS.port}`,
  "--force-renderer-accessibility",
  "--start-maximized",
  "--disable-gpu",
  "--disable-smooth-scrolling",
  "--disable-backgrounding-occluded-windows",
  "--password-store=basic",
  // No questions, bubbles or bars.
  "--no-first-run",
  "--no-default-browser-check",
  "--disable-search-engine-choice-screen",
  "--hide-crash-restore-bubble",
  "--disable-infobars",
  "--test-type",
  "--disable-hang-monitor",
  "--disable-prompt-on-repost",
  "--deny-permission-prompts",
  // No requests of its own.
  "--disable-background-networking",
  "--disable-breakpad",
  "--disable-client-side-phishing-detection",
  "--disable-component-extensions-with-background-pages",
  "--disable-component-update",
  "--disable-default-apps",
  "--disable-domain-reliability",
  "--disable-field-trial-config",
  "--disable-sync",
  "--no-pings",
  `--disable-features=${FEATURES_OFF}`,
  `--component-updater=url-source=${NOWHERE}`,
  ...["gaia-url", "gcm-checkin-url", "gcm-registration-url", "gcm-mcs-endpoint"].map((name) => `--${name}=${NOWHERE}`),
];

/** For a new profile only, so that what a person changes stays. */
const PREFERENCES = {
  alternate_error_pages: { enabled: false },
  autofill: { profile_enabled: false, credit_card_enabled: false },
  browser: { custom_chrome_frame: true, enable_spellchecking: false },
  credentials_enable_service: false,
  download_bubble: { partial_view_enabled: false },
  net: { network_prediction_options: 2 },
  newtab_page_location_override: "about:blank",
  profile: { password_manager_leak_detection: false, default_content_setting_values: { automatic_downloads: 1 } },
  safebrowsing: { enabled: false },
  search: { suggest_enabled: false },
  signin: { allowed: false, allowed_on_next_startup: false },
  spellcheck: { dictionaries: [], dictionary: "" },
  translate: { enabled: false },
};

/** A Chromium that holds the profile would take this one's window and leave it no pipe, so it is left the profile. */
const START = `profile=$1 preferences=$2 downloads=$3 program=$4; shift 4
holder=$(readlink "$profile/SingletonLock")
if grep -qsaF -- "--user-data-dir=$profile" "/proc/\${holder##*-}/cmdline"; then profile=$(mktemp -d); fi
mkdir -p "$profile/Default" "$downloads" && rm -f "$profile"/Singleton* || exit
[ -s "$profile/Default/Preferences" ] || printf %s "$preferences" > "$profile/Default/Preferences"
exec "$program" --user-data-dir="$profile" "$@" about:blank 3<&0 4>&1 < /dev/null > /dev/null`;

/** Its input and output are the DevTools pipe. */
export function launch(programs: Programs, path: string, onOutput: StartOptions["onOutput"]): Program {
  const args = [PROFILE, JSON.stringify(PREFERENCES), DOWNLOADS, path, ...FLAGS];
  return programs.start(START, { args, keepsInputOpen: true, keep: 2000, onOutput });
}
