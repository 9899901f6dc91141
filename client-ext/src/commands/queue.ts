/** The commands about an agent's queued tasks. */

import * as vscode from "vscode";
import type { Agent, Target } from "../agentList";
import { inline } from "../text";
import { confirm, requireAgent } from "./checks";
import type { Context } from "./context";

export async function editQueue(context: Context, { agentId, name }: Agent, target: Target) {
  const { server } = context;
  const { tasks } = await server.request("agent/queue", { agentId });
  const picked = await vscode.window.showQuickPick(
    tasks.map(({ id, text }) => ({ id, label: inline(text), description: `task ${id}` })),
    { title: `Queue: ${inline(name, 60)}`, placeHolder: "Tick what to remove", canPickMany: true },
  );
  for (const { id } of picked ?? []) {
    requireAgent(context, target);
    await server.request("agent/queue", { agentId, remove: id });
  }
}

/** Asks first, since the next task may be one that was sent already. */
export async function resumeQueue(context: Context, { name, queue }: Agent, target: Target) {
  if (!queue) return;
  const detail = `${queue.reason ?? ""}\n\nNext: ${queue.next}`.trim();
  if (!(await confirm(`Resume the queue of ${name}?`, detail, "Resume Queue"))) return;
  const { agentId } = requireAgent(context, target);
  await context.server.request("agent/queue", { agentId, resume: true });
}
