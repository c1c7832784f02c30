// The text that makes a service manager keep `up` running.

export interface Service {
  argv: string[];
  env: Record<string, string>;
  /** Only launchd needs to be told where narration goes. */
  logPath: string;
}

const RESTART_SECONDS = 30;

export function systemdUnit({ argv, env }: Service): string {
  // systemd reads JSON's escapes. It expands % everywhere, and $ in a command's arguments.
  const quoted = (word: string): string => JSON.stringify(word).replaceAll("%", "%%");
  const words = argv.map((word, index) => quoted(index === 0 ? word : word.replaceAll("$", () => "$$")));
  return `[Unit]
Description=Warrant controller

[Service]
ExecStart=${words.join(" ")}
${Object.entries(env).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`).join("\n")}
Restart=on-failure
RestartSec=${RESTART_SECONDS}
KillMode=mixed

[Install]
WantedBy=default.target`;
}

export function launchdPlist({ argv, env, logPath }: Service): string {
  const string = (text: string): string =>
    `<string>${text.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`)}</string>`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>warrant.controller</string>
  <key>ProgramArguments</key>
  <array>
${argv.map((word) => `    ${string(word)}`).join("\n")}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
${Object.entries(env).map(([name, value]) => `    <key>${name}</key>${string(value)}`).join("\n")}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>${RESTART_SECONDS}</integer>
  <key>StandardErrorPath</key>${string(logPath)}
</dict>
</plist>`;
}
