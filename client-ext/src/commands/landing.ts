/** Ends an agent's work in its worktree, and brings discarded work back. */

import * as vscode from "vscode";
import type { Agent } from "../agentList";
import { hasCode } from "../failures";
import { withProgress } from "../progress";
import { errorCodes, type Offer, type WorktreePlan } from "../protocol";
import { inline, messageOf, visible } from "../text";
import { type Button, toast } from "../toasts";
import { confirm } from "./checks";
import type { Context } from "./context";

const SQUASH = "Land as One Commit";
const TOLD_CHARACTERS = 1000;

type Send = (more: object) => Promise<unknown>;

/** Shows the offer's plan, and carries it out if the person agrees. */
export async function agreeAndDo({ server }: Context, agent: Agent, offer: Offer, send: Send) {
  const ask = send as (more: object) => Promise<WorktreePlan>;
  try {
    const plan = await ask({ dryRun: true });
    const picked = await vscode.window.showWarningMessage(
      inline(`${plan.title}?`),
      { modal: true, detail: visible(plan.lines.join("\n")) },
      offer.label,
      ...(offer.id === "land" ? [SQUASH] : []),
    );
    if (!picked) return;
    const params = { planId: plan.planId, ...(picked === SQUASH && { squash: true }) };
    const done = await withProgress(server, plan.title, () => ask(params));
    const back: Button = ["Bring It Back", "unstuck.restoreWork", agent.project.worktree];
    tell(done, ...(offer.id === "discard" ? [back] : []));
  } catch (error) {
    if (!hasCode(error, errorCodes.needsMending)) throw error;
    const question = `Ask ${agent.name} to mend its work?`;
    if (await confirm(question, messageOf(error), "Queue the Mending")) {
      tell(await ask({ mend: true }));
    }
  }
}

export async function restoreWork({ server }: Context, known?: string): Promise<void> {
  const title = "Bring Back Discarded Work";
  const placeHolder = "The name of the agent or of its worktree";
  const name = known ?? (await vscode.window.showInputBox({ title, placeHolder }))?.trim();
  if (!name || !(await server.start())) return;
  tell(await server.request("agent/discard", { name, undo: true }));
}

function tell({ title, lines }: WorktreePlan, ...buttons: Button[]): void {
  toast("information", inline([title, ...lines].join(". "), TOLD_CHARACTERS), ...buttons);
}
