import * as vscode from "vscode";

/** Shows text in a read-only editor tab. */
export class Documents implements vscode.TextDocumentContentProvider {
  static readonly scheme = "unstuck";

  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  async show(title: string, text: string): Promise<void> {
    const uri = vscode.Uri.from({ scheme: Documents.scheme, path: title });
    this.texts.set(title, text);
    this.changed.fire(uri);
    await vscode.window.showTextDocument(uri);
  }

  provideTextDocumentContent({ path }: vscode.Uri): string | undefined {
    return this.texts.get(path);
  }
}
