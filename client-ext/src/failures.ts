import * as vscode from "vscode";
import { ResponseError } from "vscode-languageclient/node";
import { errorCodes } from "./protocol";
import { inline, messageOf } from "./text";

export function hasCode(error: unknown, ...codes: number[]): boolean {
  return error instanceof ResponseError && codes.includes(error.code);
}

/** False for an error that only says that the connection has broken. */
export function isReply(error: unknown): boolean {
  return hasCode(error, ...Object.values(errorCodes));
}

/** The server's messages name their cause, and may quote an agent. */
export function showFailure(error: unknown): void {
  void vscode.window.showErrorMessage(inline(messageOf(error)));
}
