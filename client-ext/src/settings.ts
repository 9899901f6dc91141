import * as vscode from "vscode";

/** package.json describes each one and gives its default. */
interface Settings {
  path: string;
  python: string;
  shared: boolean;
  serverTimeoutSeconds: number;
  announceFinishedTurns: boolean;
}

export function settings(): Settings {
  return vscode.workspace.getConfiguration("unstuck") as unknown as Settings;
}

export function onLaunchSettingsChanged(listener: () => void): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration((change) => {
    if (["path", "python", "shared"].some((key) => change.affectsConfiguration(`unstuck.${key}`))) {
      listener();
    }
  });
}
