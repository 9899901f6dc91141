/** The commands about an agent's files. */

import * as vscode from "vscode";
import type { Undo, UndoParams } from "../protocol";
import type { Agent, Target } from "../agentList";
import { inline, visible } from "../text";
import { toast } from "../toasts";
import { countOfFiles } from "../wording";
import { confirm, requireAgent } from "./checks";
import type { Context } from "./context";
import { pickTask } from "./pickTask";
import { mindingTasks } from "./tasks";

const FILES_SHOWN = 15;

export async function reviewChanges(context: Context, agent: Agent) {
  const [{ server, documents }, { agentId }] = [context, agent];
  const picked = await pickTask(context, agent, "Review Changes", (task) => `Task ${task}`);
  if (!picked) return;
  const task = typeof picked === "number" ? picked : undefined;
  const diff = await server.request("agent/diff", { agentId, task, all: picked === "all" });
  const head = [
    `${diff.title} changed ${countOfFiles(diff.fileCount)} in ${diff.root}`,
    ...diff.notices,
    ...(diff.truncated ? ["The diff is cut at 1 MiB"] : []),
  ];
  const text = [...head.map((line) => `# ${oneLine(line)}`), "", diff.patch].join("\n");
  await documents.show(
    `Changes of ${inline(agent.name, 60)}.diff`,
    visible(text.replaceAll("\r\n", "\n")),
  );
}

export async function undo(context: Context, agent: Agent, target: Target) {
  const picked = await pickTask(context, agent, "Undo", (task, last) =>
    task === last ? `Task ${task}` : `Tasks ${task} to ${last}`,
  );
  if (!picked) return;
  const task = picked === "all" ? 1 : picked;
  await takeBack(context, target, { agentId: agent.agentId, ...(task !== "last" && { task }) });
}

export function undoLast(context: Context, { agentId }: Agent, target: Target) {
  return takeBack(context, target, { agentId });
}

export function redo(context: Context, agent: Agent, target: Target) {
  return takeBack(context, target, { agentId: agent.agentId, redo: true });
}

/** Offers to remove its worktree too, where that loses no work. */
export async function removeAgent(context: Context, agent: Agent, target: Target) {
  const { server } = context;
  let removeWorktree: true | undefined;
  if (agent.project.worktree) {
    const { path, keep, ignored } = await server.request("agent/worktree", {
      agentId: agent.agentId,
    });
    if (path && keep) toast("information", inline(`${path} stays. ${keep}.`));
    else if (path) {
      const lost = ignored.length > 0 ? ` These ignored files would go: ${ignored.join(", ")}` : "";
      const picked = await vscode.window.showWarningMessage(
        inline(`Remove the worktree of ${agent.name} too?`),
        { modal: true, detail: visible(`${path} is clean and merged.${lost}`) },
        "Keep Worktree",
        "Remove Worktree",
      );
      if (!picked) return;
      if (picked === "Remove Worktree") removeWorktree = true;
    }
  }
  await mindingTasks((more) => {
    const { agentId } = requireAgent(context, target);
    return server.request("agent/remove", { agentId, removeWorktree, ...more });
  });
}

async function takeBack(context: Context, target: Target, what: UndoParams) {
  const { server } = context;
  const plan = await server.request("agent/undo", { ...what, dryRun: true });
  const [heading = ""] = plan.lines;
  if (plan.fileCount === 0) {
    toast("information", inline(heading));
    return;
  }
  const force = plan.files.some(({ conflict }) => conflict !== null);
  const yes = (what.redo ? "Redo" : "Undo") + (force ? " Anyway" : "");
  if (!(await confirm(heading, detailOf(plan), yes))) return;
  requireAgent(context, target);
  const done = await server.request("agent/undo", { ...what, force, planId: plan.planId });
  vscode.window.setStatusBarMessage(inline(done.lines.join(" ")), 4000);
}

function detailOf({ lines, files, fileCount, notices, root }: Undo): string {
  const unsaved = vscode.workspace.textDocuments.some(
    ({ isDirty, uri }) => isDirty && files.some(({ path }) => uri.fsPath === `${root}/${path}`),
  );
  return [
    ...lines.slice(1, 1 + Math.min(fileCount, FILES_SHOWN)).map((line) => oneLine(line.trim())),
    ...(fileCount > FILES_SHOWN ? [`and ${fileCount - FILES_SHOWN} more`] : []),
    "",
    ...(unsaved ? ["Some of them have unsaved edits in this window."] : []),
    ...lines.slice(lines.length - notices.length).map(oneLine),
  ].join("\n");
}

/** A file's name may hold a line break. */
function oneLine(text: string): string {
  return text.replaceAll("\n", " ⏎ ");
}
