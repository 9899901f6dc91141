import * as vscode from "vscode";
import type { Agents } from "./agents";
import { counted } from "./wording";

/**
 * Counts the agents to look at, on the side view's icon.
 *
 * A webview can't have a badge until it has been opened, so an empty, hidden tree carries it.
 */
export function showBadge(agents: Agents): vscode.Disposable {
  const carrier = vscode.window.createTreeView<vscode.TreeItem>("unstuck.badge", {
    treeDataProvider: { getChildren: () => [], getTreeItem: (item) => item },
  });
  agents.onDidChange(() => {
    const value = agents.all.filter((agent) => agent.attention).length;
    carrier.badge = value ? { value, tooltip: `${counted(value, "agent")} to look at` } : undefined;
  });
  return carrier;
}
