import * as vscode from "vscode";

export type Severity = "information" | "warning" | "error";

/** A button, and the command with its arguments that it runs. */
export type Button = [title: string, command: string, ...args: unknown[]];

const SHOW = {
  information: vscode.window.showInformationMessage,
  warning: vscode.window.showWarningMessage,
  error: vscode.window.showErrorMessage,
};

/** Any of an agent's text in the message must have been through `inline`. */
export function toast(severity: Severity, message: string, ...buttons: Button[]): void {
  void SHOW[severity](message, ...buttons.map(([title]) => title)).then((clicked) => {
    const [, command, ...args] = buttons.find(([title]) => title === clicked) ?? [];
    return command && vscode.commands.executeCommand(command, ...args);
  });
}
