// The files that make the desktop tidy: its theme and fonts, its bar and menu, and what opens each kind of file.
// They are defaults, outside the home, so the home's own settings win and a restore does not touch them.
import { t } from "../../base/language.ts";
import bashrc from "../assets/bashrc.txt" with { type: "text" };
import gtk2 from "../assets/gtk2.txt" with { type: "text" };
import openbox from "../assets/openbox.txt" with { type: "text" };
import theme from "../assets/theme.txt" with { type: "text" };
import tint2 from "../assets/tint2.txt" with { type: "text" };
import tmux from "../assets/tmux.txt" with { type: "text" };
import xterm from "../assets/xterm.txt" with { type: "text" };
import { INSIDE } from "../layout.ts";
import { COMFORTS, findProgram, NEEDS } from "./installed.ts";

const BAR_HEIGHT = 36;
const TERMINAL = `xterm -T Terminal -geometry 100x30 -e bash --rcfile ${INSIDE.assets}/bashrc`;
/** The server starts the browser, so that the tools can drive it. launcher.ts reads this pipe. */
const BROWSE = `printf 'open %s\\n' "$1" > "$XDG_RUNTIME_DIR/browse"\n`;

const GTK = `[Settings]
gtk-font-name=DejaVu Sans 10
gtk-icon-theme-name=Adwaita
gtk-xft-antialias=1
gtk-xft-hinting=1
gtk-xft-hintstyle=hintslight
gtk-xft-rgba=none
gtk-enable-animations=false
gtk-cursor-blink=false
gtk-overlay-scrolling=false
`;
const LIBFM = `[config]\nterminal=xterm\n[places]\nplaces_desktop=0\nplaces_trash=0\nplaces_applications=0\n`;

interface Offer {
  id: "terminal" | "browser" | "editor" | "files";
  command: string;
  icon: string;
  opens: string[];
}

/** Only what is installed. */
function offers(): Offer[] {
  const all: (Omit<Offer, "command"> & { command?: string })[] = [
    { id: "terminal", command: TERMINAL, icon: "utilities-terminal", opens: [] },
    {
      id: "browser",
      command: findProgram(NEEDS.browser.programs) && `bash ${INSIDE.assets}/browse`,
      icon: "web-browser",
      opens: ["text/html", "application/pdf", "x-scheme-handler/http", "x-scheme-handler/https"]
        .concat(["png", "jpeg", "gif", "webp", "svg+xml"].map((kind) => `image/${kind}`)),
    },
    {
      id: "editor",
      command: findProgram(COMFORTS.editor.programs),
      icon: "accessories-text-editor",
      opens: ["text/plain", "application/x-zerosize", "application/json"],
    },
    {
      id: "files",
      command: findProgram(COMFORTS.files.programs),
      icon: "system-file-manager",
      opens: ["inode/directory"],
    },
  ];
  return all.filter((offer): offer is Offer => offer.command !== undefined);
}

/** Each by its path in the assets' folder. */
export function furnishings(): Record<string, string> {
  const offered = offers();
  const hasBar = findProgram(COMFORTS.bar.programs) !== undefined;
  const defaults = offered.flatMap(({ id, opens }) => opens.map((type) => `${type}=warrant-${id}.desktop;\n`)).join("");
  return {
    ...{ bashrc, tmux, gtk2, xterm, browse: BROWSE },
    // The bar's place is kept from the start, so that no window has to move when it appears.
    openbox: openbox.replace("BAR_HEIGHT", String(hasBar ? BAR_HEIGHT : 0)),
    menu: `<openbox_menu xmlns="http://openbox.org/3.4/menu"><menu id="root-menu" label="Warrant">${
      offered.map(menuItem).join("")
    }</menu></openbox_menu>`,
    ...hasBar && {
      tint2: `${tint2}panel_size = 100% ${BAR_HEIGHT}\npanel_items = ${"P".repeat(offered.length)}T\n` +
        offered.map(button).join(""),
    },
    "config/gtk-3.0/settings.ini": GTK,
    "config/gtk-4.0/settings.ini": GTK,
    "config/libfm/libfm.conf": LIBFM,
    "config/mimeapps.list": `[Default Applications]\n${defaults}[Added Associations]\n${defaults}`,
    "data/themes/Warrant/openbox-3/themerc": theme,
    ...Object.fromEntries(offered.map((offer) => [`data/applications/warrant-${offer.id}.desktop`, entry(offer)])),
  };
}

/** Openbox runs without the table of dead keys, and what it starts needs them. */
function menuItem({ id, command }: Offer): string {
  const action = `<action name="Execute"><command>env -u XCOMPOSEFILE ${command}</command></action>`;
  return `<item label="${t(`launcher.${id}`)}">${action}</item>`;
}

function button({ id, command, icon }: Offer): string {
  return `button = new
button_text = ${t(`launcher.${id}`)}
button_icon = ${icon}
button_lclick_command = ${command}
button_font = DejaVu Sans 10
button_font_color = #eceff4 100
button_padding = 10 2 6
button_max_icon_size = 24
button_background_id = 2
`;
}

function entry({ id, command, icon, opens }: Offer): string {
  return `[Desktop Entry]
Type=Application
NoDisplay=true
Name=${t(`launcher.${id}`)}
Icon=${icon}
Exec=${command} ${id === "browser" ? "%u" : "%F"}
MimeType=${opens.join(";")}
`;
}
