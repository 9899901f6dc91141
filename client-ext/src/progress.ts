import * as vscode from "vscode";
import type { Server } from "./server/server";
import { inline } from "./text";

/** Shows the steps that the server tells of, until a request that may take minutes has its reply. */
export async function withProgress<T>(server: Server, title: string, request: () => Promise<T>) {
  const options = { location: vscode.ProgressLocation.Notification, title: inline(title) };
  return vscode.window.withProgress(options, (progress) => {
    const listening = server.onDidProgress((text) => {
      progress.report({ message: inline(text, 200) });
    });
    return request().finally(() => void listening.dispose());
  });
}
