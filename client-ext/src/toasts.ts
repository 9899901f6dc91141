import * as vscode from "vscode";
import { ARMING_MS } from "./agentList";

export type Severity = "information" | "warning" | "error";

/** A button, and the command with its arguments that it runs. */
export type Button = [title: string, command: string, ...args: unknown[]];

const SHOW = {
  information: vscode.window.showInformationMessage,
  warning: vscode.window.showWarningMessage,
  error: vscode.window.showErrorMessage,
};

let lastClosedAt = -Infinity;

/**
 * Any of an agent's text in the message must have been through `inline`. The first button must
 * not answer a prompt, since Ctrl+Shift+A presses it.
 *
 * When a notification closes, the next slides under the pointer. So the other buttons ignore a
 * click just after one has closed or their own has appeared.
 */
export function toast(severity: Severity, message: string, ...buttons: Button[]): void {
  const shownAt = performance.now();
  void SHOW[severity](message, ...buttons.map(([title]) => title)).then((clicked) => {
    const isArmed = performance.now() >= Math.max(shownAt, lastClosedAt) + ARMING_MS;
    lastClosedAt = performance.now();
    const button = buttons.find(([title]) => title === clicked);
    if (!button) return;
    const [, command, ...args] = button;
    if (isArmed || button === buttons[0]) {
      void vscode.commands.executeCommand(command, ...args);
    } else {
      // VS Code closes a notification on any click, and this one still needs its answer.
      toast(severity, message, ...buttons);
      vscode.window.setStatusBarMessage("Click ignored: that notification had just moved", 4000);
    }
  });
}
