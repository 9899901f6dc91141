import { homedir } from "node:os";
import * as vscode from "vscode";
import type { Preset } from "../protocol";
import type { Server } from "../server/server";
import { inline } from "../text";
import { commandOf } from "./commandLine";
import type { Context } from "./context";
import { pickMode } from "./modes";

const TITLE = "Start Agent";

/** Asks what to start, where and in which mode. Gives the terminal that will start it. */
export async function chooseAgent({ server, terminals }: Context) {
  if (!(await server.start())) return undefined;
  const { presets, defaultMode } = await server.request("server/presets", {});
  const { preset, worktree } = await pickPreset(server, presets);
  const cwd = preset && (await pickFolder());
  if (!preset || !cwd) return undefined;
  const mode = await pickMode(
    server,
    `${TITLE}: ${inline(preset.name, 60)}`,
    preset.mode ?? defaultMode,
  );
  const name = worktree ?? (preset.saved ? preset.name : undefined);
  return (
    mode && terminals.optionsToSpawn({ command: preset.command, name, cwd, worktree, ...mode })
  );
}

async function pickPreset(
  server: Server,
  presets: Preset[],
  worktree?: string,
): Promise<{ preset?: Preset; worktree?: string }> {
  const items = presets.map((preset) => ({
    label: `$(${preset.saved ? "bookmark" : "hubot"}) ${inline(preset.name)}`,
    description: inline(preset.command.join(" ")),
    preset,
  }));
  const other = { label: "$(terminal) Any command…", alwaysShow: true, preset: undefined };
  const apart = { label: "$(git-branch) In a worktree of its own…", preset: undefined };
  const { picked, typed } = await pickOrType([...items, other, ...(worktree ? [] : [apart])], {
    title: worktree ? `${TITLE} in the worktree ${inline(worktree, 60)}` : TITLE,
    placeHolder: items.length > 0 ? "What should run?" : "No agent CLI was found on PATH",
  });
  if (picked !== apart) {
    return { preset: picked && (picked.preset ?? (await askForCommand(typed))), worktree };
  }
  const name = await vscode.window.showInputBox({
    title: TITLE,
    placeHolder: "A name for the worktree and its branch, such as: fix-login",
    validateInput: async (typed) => {
      if (!typed.trim()) return undefined;
      return (await server.request("worktree/checkName", { name: typed.trim() })).refusal;
    },
    ignoreFocusOut: true,
  });
  return name?.trim() ? pickPreset(server, presets, name.trim()) : {};
}

/** Like `showQuickPick`, but it also gives what was typed. */
function pickOrType<Item extends vscode.QuickPickItem>(
  items: Item[],
  { title, placeHolder }: vscode.QuickPickOptions,
): Promise<{ picked?: Item; typed: string }> {
  const picker = vscode.window.createQuickPick<Item>();
  Object.assign(picker, { items, title, placeholder: placeHolder });
  picker.show();
  return new Promise<{ picked?: Item; typed: string }>((resolve) => {
    picker.onDidAccept(() => resolve({ picked: picker.selectedItems[0], typed: picker.value }));
    picker.onDidHide(() => resolve({ typed: "" }));
  }).finally(() => picker.dispose());
}

async function askForCommand(typed: string): Promise<Preset | undefined> {
  const line = await vscode.window.showInputBox({
    value: typed,
    valueSelection: [typed.length, typed.length],
    title: TITLE,
    placeHolder: "A command line, such as: claude --permission-mode manual",
    ignoreFocusOut: true,
  });
  if (!line?.trim()) return undefined;
  return { name: line, command: commandOf(line), mode: null, saved: false };
}

async function pickFolder(): Promise<string | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length < 2) return folders[0]?.uri.fsPath ?? homedir();
  const placeHolder = "Where should it run?";
  return (await vscode.window.showWorkspaceFolderPick({ placeHolder }))?.uri.fsPath;
}
