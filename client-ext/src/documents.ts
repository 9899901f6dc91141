import * as vscode from "vscode";

/** Shows text in a read-only editor tab. */
export class Documents implements vscode.TextDocumentContentProvider {
  static readonly scheme = "unstuck";

  private readonly texts = new Map<string, string>();
  private page: vscode.WebviewPanel | undefined;
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  async show(title: string, text: string): Promise<void> {
    // A tab shows only what follows the last slash, and an agent's name may have one.
    await vscode.window.showTextDocument(this.store(title.replaceAll("/", "∕"), text));
  }

  /** Shows a page in a tab that runs no script. It takes the place of the page before. */
  showPage(title: string, html: string): void {
    this.page?.dispose();
    const options = { enableFindWidget: true, localResourceRoots: [] };
    this.page = vscode.window.createWebviewPanel(
      "unstuck.page",
      title,
      vscode.ViewColumn.Active,
      options,
    );
    this.page.webview.html = html;
  }

  /** Opens the diff editor. @param name Ends in the file's name, which picks the language. */
  async compare(name: string, title: string, before: string, after: string): Promise<void> {
    const sides = [this.store(`/before/${name}`, before), this.store(`/after/${name}`, after)];
    await vscode.commands.executeCommand("vscode.diff", ...sides, title);
  }

  async closeComparison(name: string): Promise<void> {
    const shows = ({ input }: vscode.Tab) =>
      input instanceof vscode.TabInputTextDiff &&
      input.modified.scheme === Documents.scheme &&
      input.modified.path === `/after/${name}`;
    const { tabGroups } = vscode.window;
    await tabGroups.close(
      tabGroups.all.flatMap(({ tabs }) => tabs.filter(shows)),
      true,
    );
    for (const side of ["before", "after"]) this.texts.delete(`/${side}/${name}`);
  }

  provideTextDocumentContent({ path }: vscode.Uri): string | undefined {
    return this.texts.get(path);
  }

  private store(path: string, text: string): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: Documents.scheme, path });
    this.texts.set(path, text);
    this.changed.fire(uri);
    return uri;
  }
}
