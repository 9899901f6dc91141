/** The commands about an agent's queued tasks. */

import * as vscode from "vscode";
import type { Agent, Target } from "../agentList";
import { hasCode } from "../failures";
import { errorCodes } from "../protocol";
import { inline, messageOf } from "../text";
import { toast } from "../toasts";
import { counted } from "../wording";
import { requireAgent } from "./checks";
import type { Context } from "./context";

export async function editQueue(context: Context, { agentId, name }: Agent, target: Target) {
  const { server } = context;
  const { tasks } = await server.request("agent/queue", { agentId });
  const picked = await vscode.window.showQuickPick(
    tasks.map(({ id, text }) => ({ id, label: inline(text), description: `task ${id}` })),
    { title: `Queue: ${inline(name, 60)}`, placeHolder: "Tick what to remove", canPickMany: true },
  );
  if (!picked?.length) return;
  requireAgent(context, target);
  // All at once and from the end, so that no task that is to go moves up and is sent meanwhile.
  const removals = [...picked].reverse().map(({ id, label }) =>
    server.request("agent/queue", { agentId, remove: id }).then(
      () => [],
      (error: unknown) => [`“${inline(label, 80)}” (${whyNot(error)})`],
    ),
  );
  const failed = (await Promise.all(removals)).flat().reverse();
  if (failed.length === 0) return;
  const done = `Removed ${picked.length - failed.length} of ${counted(picked.length, "task")}`;
  toast("warning", `${done}, but not ${inline(failed.join(", "), 800)}.`);
}

function whyNot(error: unknown): string {
  const hasLeft = hasCode(error, errorCodes.invalidParams);
  return hasLeft ? "it has been sent or removed meanwhile" : messageOf(error);
}
