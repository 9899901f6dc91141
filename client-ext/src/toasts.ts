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

const LINK_COMMAND = "unstuck.followLink";
const lasting = new Map<number, { buttons: Button[]; close: () => void; shownAt: number }>();
let lastingCount = 0;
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
    const isArmed = isArmedSince(shownAt);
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

/**
 * A notification that stays until the returned function is called, or one of its links is clicked.
 *
 * An extension can close only a notification of progress, which has links in place of buttons.
 */
export function lastingToast(message: string, ...buttons: Button[]): () => void {
  const id = ++lastingCount;
  const links = buttons.map(([title], index) => {
    const args = encodeURIComponent(JSON.stringify([id, index]));
    return `[${title}](command:${LINK_COMMAND}?${args})`;
  });
  // A bracket that the message leaves open would become part of the first link.
  const title = `${message.replace(/\[(?![^\]]*\])/g, "［")} ${links.join(" · ")}`;
  const closed = new Promise<void>((close) => {
    lasting.set(id, { buttons, close, shownAt: performance.now() });
  });
  // Without a Cancel button it is cut to one line, which hides the links.
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  void vscode.window.withProgress(options, (_, token) => {
    token.onCancellationRequested(() => closeLasting(id));
    return closed;
  });
  return () => closeLasting(id);
}

export function registerToastLinks(): vscode.Disposable {
  return vscode.commands.registerCommand(LINK_COMMAND, (id: number, index: number) => {
    const notice = lasting.get(id);
    const button = notice?.buttons[index];
    if (!notice || !button || (index > 0 && !isArmedSince(notice.shownAt))) return;
    closeLasting(id);
    const [, command, ...args] = button;
    void vscode.commands.executeCommand(command, ...args);
  });
}

function closeLasting(id: number): void {
  lasting.get(id)?.close();
  if (lasting.delete(id)) lastClosedAt = performance.now();
}

function isArmedSince(shownAt: number): boolean {
  return performance.now() >= Math.max(shownAt, lastClosedAt) + ARMING_MS;
}
