/** The commands about agents that can be brought back. */

import type { ResumeParams } from "../protocol";
import { inline } from "../text";
import { toast } from "../toasts";
import { confirm } from "./checks";
import type { Context } from "./context";
import { mindingTasks } from "./tasks";

export async function resumeAgents({ server, terminals }: Context, params: ResumeParams = {}) {
  const { agents, failures, warnings } = await server.request("agent/resume", params);
  terminals.restore(agents.map(({ agentId }) => agentId));
  if (warnings.length > 0) toast("warning", inline(warnings.join(" "), 800));
  if (failures.length > 0) toast("error", inline(failures.join(" "), 800));
  else if (agents.length === 0) toast("information", "There is no agent to bring back.");
}

export async function resumeOne(context: Context, id: string): Promise<void> {
  const agent = context.resumables.all.find((each) => each.id === id);
  if (!agent) return;
  const detail = "That runs its command again, which may repeat work.";
  if (!agent.restartRepeats || (await confirm(`Bring back ${agent.name}?`, detail, "Bring Back"))) {
    await resumeAgents(context, { names: [id] });
  }
}

export async function forgetOne({ server }: Context, id: string): Promise<void> {
  await mindingTasks((more) =>
    server.request("agent/resume", { names: [id], forget: true, ...more }),
  );
}
