import * as vscode from "vscode";
import { type Mode, modeValues } from "../protocol";
import { MODES } from "../wording";

/** Asks for a mode. The one that is offered first is `usual`. */
export async function pickMode(
  title: string,
  usual: Mode,
): Promise<{ mode: Mode; until?: string } | undefined> {
  const modes = [usual, ...modeValues.filter((mode) => mode !== usual)];
  const timed = {
    mode: "unattended" as const,
    label: `${MODES.unattended.label} until…`,
    detail: `Falls back to ${MODES.manual.label} at a time of day.`,
  };
  const items = [...modes.map((mode) => ({ mode, ...MODES[mode] })), timed];
  const picked = await vscode.window.showQuickPick(items, {
    title,
    placeHolder: "How much may Unstuck do by itself?",
  });
  if (picked !== timed) return picked && { mode: picked.mode };
  const until = await vscode.window.showInputBox({ title, placeHolder: "07:30, or 7am" });
  return until ? { mode: timed.mode, until } : undefined;
}
