import * as vscode from "vscode";
import { version } from "../package.json";
import { Agents } from "./agents";
import { showBadge } from "./badge";
import { Cards } from "./cards";
import { registerCommands } from "./commands/register";
import { Composers } from "./composers";
import { Documents } from "./documents";
import { Drafts } from "./drafts";
import { Notices } from "./notices";
import { Resumables } from "./resumables";
import { Installer } from "./server/installer";
import { Server } from "./server/server";
import { onLaunchSettingsChanged } from "./settings";
import { StatusBar } from "./statusBar";
import { linkEditorSocket } from "./terminal/editorSocket";
import { watchSkipList } from "./terminal/forceKey";
import { Terminals } from "./terminal/terminals";
import { registerToastLinks } from "./toasts";
import { registerUnsent } from "./unsent";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Unstuck", { log: true });
  const server = new Server(new Installer(context, log), version, log);
  const agents = new Agents(server);
  const resumables = new Resumables(server, agents);
  const terminals = new Terminals(
    server,
    agents,
    resumables,
    linkEditorSocket(context.workspaceState, log),
  );
  const documents = new Documents();
  const drafts = new Drafts(server, agents);
  const composers = new Composers(agents);
  const cards = new Cards(server, agents, resumables, drafts, composers, context.extensionUri);
  context.subscriptions.push(
    log,
    terminals,
    new StatusBar(server, agents),
    new Notices(server, agents, terminals),
    showBadge(agents),
    registerToastLinks(),
    registerUnsent(),
    watchSkipList(),
    // The page holds what a person has typed and ticked, also while another view is shown.
    vscode.window.registerWebviewViewProvider("unstuck.agents", cards, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    vscode.workspace.registerTextDocumentContentProvider(Documents.scheme, documents),
    vscode.commands.registerCommand("unstuck.showLog", () => log.show()),
    registerCommands({
      server,
      agents,
      resumables,
      terminals,
      documents,
      drafts,
      composers,
      cards,
    }),
    onLaunchSettingsChanged(() => void server.reconnect()),
  );
  running = server;
  void server.reconnect();
}

export async function deactivate(): Promise<void> {
  await running?.close();
}
