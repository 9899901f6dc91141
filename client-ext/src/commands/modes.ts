import * as vscode from "vscode";
import type { Mode } from "../protocol";
import type { Server } from "../server/server";

/** Asks for a mode, and gives the params that set it. `usual` is offered first. */
export async function pickMode({ modes }: Server, title: string, usual: Mode) {
  const first = modes.find(({ mode }) => mode === usual);
  const choices = [...modes].sort((a, b) => Number(b === first) - Number(a === first));
  const placeHolder = "How much may Unstuck do by itself?";
  const picked = await vscode.window.showQuickPick(choices, { title, placeHolder });
  if (!picked?.text) return picked && { mode: picked.mode };
  const typed = await vscode.window.showInputBox({ title, placeHolder: picked.text.label });
  return typed ? { mode: picked.mode, [picked.text.param]: typed } : undefined;
}
