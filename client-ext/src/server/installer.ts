import * as vscode from "vscode";
import { settings } from "../settings";
import { PrivateCopy } from "./privateCopy";
import { findProgram } from "./program";
import { findPython } from "./python";

/** Provides the `unstuck` program. */
export class Installer {
  private readonly privateCopy: PrivateCopy;
  private readonly log: (line: string) => void;

  constructor(context: vscode.ExtensionContext, log: vscode.LogOutputChannel) {
    const wheelFolder = context.asAbsolutePath("dist");
    this.privateCopy = new PrivateCopy(wheelFolder, context.globalStorageUri.fsPath);
    this.log = (line) => log.info(line);
  }

  /** Whether a server can be had without a first download, which waits until the user asks. */
  async isSetUp(): Promise<boolean> {
    if (settings().path || this.privateCopy.wasUsed) return true;
    return Boolean(await this.find().catch(() => undefined));
  }

  async program(): Promise<string> {
    return (await this.find()) ?? this.install();
  }

  private find(): Promise<string | undefined> {
    return findProgram({
      platform: process.platform,
      configured: settings().path,
      privateCopies: this.privateCopy.programs(),
      log: this.log,
    });
  }

  private async install(): Promise<string> {
    const python = await findPython(settings().python, this.log);
    const notice = {
      location: vscode.ProgressLocation.Notification,
      title: "Setting up Unstuck",
      cancellable: true,
    };
    return vscode.window.withProgress(notice, (progress, token) => {
      const cancel = new AbortController();
      token.onCancellationRequested(() => cancel.abort());
      const report = (message: string) => progress.report({ message });
      return this.privateCopy.install(python, report, cancel.signal);
    });
  }
}
