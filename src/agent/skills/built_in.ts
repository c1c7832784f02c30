import arrangingWindows from "../../../skills/arranging-windows/SKILL.md" with { type: "text" };
import copyAndPaste from "../../../skills/copy-and-paste/SKILL.md" with { type: "text" };
import dialogs from "../../../skills/dialogs/SKILL.md" with { type: "text" };
import editingFiles from "../../../skills/editing-files/SKILL.md" with { type: "text" };
import fullScreenPrograms from "../../../skills/full-screen-programs/SKILL.md" with { type: "text" };
import git from "../../../skills/git/SKILL.md" with { type: "text" };
import interactivePrograms from "../../../skills/interactive-programs/SKILL.md" with { type: "text" };
import largeFilesAndEncodings from "../../../skills/large-files-and-encodings/SKILL.md" with { type: "text" };
import launchingApps from "../../../skills/launching-apps/SKILL.md" with { type: "text" };
import localServers from "../../../skills/local-servers/SKILL.md" with { type: "text" };
import longCommands from "../../../skills/long-commands/SKILL.md" with { type: "text" };
import menusAndMouse from "../../../skills/menus-and-mouse/SKILL.md" with { type: "text" };
import missingSoftware from "../../../skills/missing-software/SKILL.md" with { type: "text" };
import processes from "../../../skills/processes/SKILL.md" with { type: "text" };
import resuming from "../../../skills/resuming/SKILL.md" with { type: "text" };
import screenshots from "../../../skills/screenshots/SKILL.md" with { type: "text" };
import sharedFolders from "../../../skills/shared-folders/SKILL.md" with { type: "text" };
import snapshots from "../../../skills/snapshots/SKILL.md" with { type: "text" };
import terminalShell from "../../../skills/terminal-shell/SKILL.md" with { type: "text" };
import typingAndKeys from "../../../skills/typing-and-keys/SKILL.md" with { type: "text" };
import waiting from "../../../skills/waiting/SKILL.md" with { type: "text" };
import webPages from "../../../skills/web-pages/SKILL.md" with { type: "text" };
import widgets from "../../../skills/widgets/SKILL.md" with { type: "text" };
import workingWithPeople from "../../../skills/working-with-people/SKILL.md" with { type: "text" };

/** The text of each SKILL.md in skills/, by its folder's name. */
export const BUILT_IN_SKILLS: Record<string, string> = {
  "arranging-windows": arrangingWindows,
  "copy-and-paste": copyAndPaste,
  dialogs,
  "editing-files": editingFiles,
  "full-screen-programs": fullScreenPrograms,
  git,
  "interactive-programs": interactivePrograms,
  "large-files-and-encodings": largeFilesAndEncodings,
  "launching-apps": launchingApps,
  "local-servers": localServers,
  "long-commands": longCommands,
  "menus-and-mouse": menusAndMouse,
  "missing-software": missingSoftware,
  processes,
  resuming,
  screenshots,
  "shared-folders": sharedFolders,
  snapshots,
  "terminal-shell": terminalShell,
  "typing-and-keys": typingAndKeys,
  waiting,
  "web-pages": webPages,
  widgets,
  "working-with-people": workingWithPeople,
};
