/** What a plain tab tells its programs about itself. */

import * as vscode from "vscode";
import type { SpawnParams } from "../protocol";

export function capabilities(editorSocket: string | undefined): Partial<SpawnParams> {
  const env = {
    TERM: "xterm-256color",
    COLORTERM: "truecolor",
    TERM_PROGRAM: "vscode",
    TERM_PROGRAM_VERSION: vscode.version,
    VSCODE_IPC_HOOK_CLI: editorSocket ?? null,
  };
  // A release without this setting lacks the protocol.
  const terminal = vscode.workspace.getConfiguration("terminal.integrated");
  const kittyKeyboard = terminal.get("enableKittyKeyboardProtocol", false);
  return { env, kittyKeyboard, ...themeColours() };
}

/** An extension can't read the theme's colours, but light or dark is all that agents ask. */
function themeColours(): Pick<SpawnParams, "foreground" | "background"> {
  const { Light, HighContrastLight } = vscode.ColorThemeKind;
  return [Light, HighContrastLight].includes(vscode.window.activeColorTheme.kind)
    ? { foreground: "#3b3b3b", background: "#f8f8f8" }
    : { foreground: "#cccccc", background: "#181818" };
}
