/** Gives a person back the text that could not be sent. */

import * as vscode from "vscode";
import { toast } from "./toasts";

const COPY_COMMAND = "unstuck.copyUnsent";

/** The text is not shown, since it may be a password. */
export function offerUnsent(message: string, text: string): void {
  if (text.trim()) toast("warning", message, ["Copy What You Typed", COPY_COMMAND, text]);
  else toast("warning", message);
}

export function registerUnsent(): vscode.Disposable {
  return vscode.commands.registerCommand(COPY_COMMAND, (text: string) =>
    vscode.env.clipboard.writeText(text),
  );
}
