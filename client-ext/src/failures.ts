import * as vscode from "vscode";
import { ResponseError } from "vscode-languageclient/node";
import { inline, messageOf } from "./text";

export function hasCode(error: unknown, ...codes: number[]): boolean {
  return error instanceof ResponseError && codes.includes(error.code);
}

/** The server's messages name their cause, and may quote an agent. */
export function showFailure(error: unknown): void {
  void vscode.window.showErrorMessage(inline(messageOf(error)));
}
