/**
 * Keeps Ctrl+Shift+A from the agent.
 *
 * VS Code runs a key's command in a terminal only if `commandsToSkipShell` lists it, and a user's
 * own list replaces the default that package.json gives. For such a user a second binding sends
 * a marker with `sendSequence`, which is always listed, and the tab runs the command.
 */

import * as vscode from "vscode";

export const FORCE_COMMAND = "unstuck.forceApprove";
export const FORCE_MARKER = "\x1b_unstuck.forceApprove\x1b\\";

export function watchSkipList(): vscode.Disposable {
  const update = () => {
    const terminal = vscode.workspace.getConfiguration("terminal.integrated");
    const listed = terminal.get<string[]>("commandsToSkipShell", []);
    // With a minus, the user has asked for the key to reach the shell.
    const isMissing = !listed.includes(FORCE_COMMAND) && !listed.includes(`-${FORCE_COMMAND}`);
    void vscode.commands.executeCommand("setContext", "unstuck.forceKeyNeedsMarker", isMissing);
  };
  update();
  return vscode.workspace.onDidChangeConfiguration(update);
}
