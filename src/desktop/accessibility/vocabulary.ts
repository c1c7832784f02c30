// AT-SPI's roles and states, by number. Toolkits name the same role differently, so the names are ours.

const ROLES =
  `invalid label alert animation arrow calendar canvas check_box check_menu_item color_chooser column_header combo_box
date_editor icon panel dial dialog panel drawing_area file_chooser panel panel font_chooser window panel panel icon
image frame label panel list list_item menu menu_bar menu_item panel tab tab_list panel password menu progress_bar
button radio_button radio_menu_item panel row_header scroll_bar scroll_pane separator slider spin_button panel
status_bar table cell column_header row_header menu_item terminal text toggle_button tool_bar tool_tip tree table panel viewport popup panel header footer paragraph ruler application panel entry panel entry chart caption
document heading page section panel form link popup row tree_item document document document document document
comment list group image notification info_bar level_bar title_bar quote audio video definition article landmark log
marquee math rating timer label math math label label list term label footnote section section section section
button`.split(/\s+/).map((role) => role.replaceAll("_", " "));

const STATES = {
  active: 1,
  checked: 4,
  defunct: 6,
  editable: 7,
  expandable: 9,
  expanded: 10,
  focusable: 11,
  focused: 12,
  modal: 16,
  multiLine: 17,
  pressed: 20,
  selectable: 22,
  selected: 23,
  sensitive: 24,
  showing: 25,
  visible: 30,
  mixed: 32,
  required: 33,
  invalid: 36,
  readOnly: 43,
};

export type State = keyof typeof STATES;

export function statesOf(words: number[]): Set<State> {
  return new Set((Object.keys(STATES) as State[]).filter((name) => words[STATES[name] >> 5]! >>> STATES[name] & 1));
}

export function roleOf(code: number, states: Set<State>): string {
  const role = ROLES[code] ?? "panel";
  return role === "text" && (states.has("editable") || !states.has("multiLine")) ? "entry" : role;
}

type Roles = ReadonlySet<string>;

const set = (roles: string): Roles => new Set(roles.split(", "));

export const TYPED_INTO: Roles = set("entry, password, spin button");
export const SWITCHES: Roles = set("check box, radio button, toggle button, check menu item, radio menu item");
export const FIELDS: Roles = TYPED_INTO.union(set("combo box, slider, check box, radio button, toggle button"));
export const MENU_ITEMS: Roles = set("menu, menu item, check menu item, radio menu item");
export const CONTROLS: Roles = FIELDS.union(MENU_ITEMS).union(set("button, link, tab, tree item, calendar"));
export const MEASURES: Roles = set("slider, progress bar, level bar, dial, rating");
export const SCROLLERS: Roles = set("scroll pane, viewport, document");
export const COLLECTIONS: Roles = set("table, tree, list");
export const ITEMS: Roles = set("cell, row, list item, tree item, icon");
export const DIALOGS: Roles = set("dialog, alert, file chooser, color chooser, font chooser");
export const ALERTS: Roles = set("alert, notification, info bar");
/** Worth a line when they hold something, even without a name. */
export const FRAMES: Roles = DIALOGS.union(ALERTS).union(COLLECTIONS).union(
  set("window, document, menu bar, tool bar, status bar, row"),
);
export const DECORATION: Roles = set("separator, scroll bar");
