import type { Agent, Target } from "./agentList";
import type { Agents } from "./agents";
import type { Server } from "./server/server";

/** The finished turns that a person has expanded. A snapshot has only an answer's last lines. */
export class WholeAnswers {
  private readonly expanded = new Map<string, { tail: string; whole: string }>();

  constructor(
    private readonly server: Server,
    private readonly agents: Agents,
  ) {
    agents.onDidChange(() => {
      for (const [agentId, { tail }] of this.expanded) {
        if (agents.get(agentId)?.answer !== tail) this.expanded.delete(agentId);
      }
    });
  }

  of({ agentId }: Agent): string | null {
    return this.expanded.get(agentId)?.whole ?? null;
  }

  async toggle(target: Target): Promise<void> {
    const { agentId } = target;
    const tail = this.agents.find(target)?.answer;
    if (this.expanded.delete(agentId) || !tail) return;
    const { turns } = await this.server.request("agent/turns", { agentId, limit: 1 });
    if (this.agents.find(target)?.answer !== tail) return;
    this.expanded.set(agentId, { tail, whole: turns.at(-1)?.answer ?? tail });
  }
}
