import type { Agent } from "./agentList";

export function isInTrouble({ attention }: Agent): boolean {
  return attention === "error" || attention === "stalled";
}

/** The notices of failures and stalls, each of which stays until its agents are out of trouble. */
export class Troubles {
  private notices: { agents: Agent[]; close: () => void }[] = [];

  add(agents: Agent[], close: () => void): void {
    this.drop((agent) => agents.some((each) => isSame(each, agent)));
    this.notices.push({ agents, close });
  }

  /** Closes the notices that are over, and gives the agents that have recovered. */
  settle(all: Agent[]): Agent[] {
    const now = (agent: Agent) => all.find((each) => isSame(each, agent));
    const recovered = this.notices
      .flatMap(({ agents }) => agents)
      // What a person has marked as seen has not mended itself.
      .filter(({ findings }) => !findings.some(({ needsYou }) => needsYou))
      .flatMap((agent) => now(agent) ?? [])
      .filter(isWell);
    this.drop((agent) => {
      const current = now(agent);
      return !current || isWell(current) || (current.exitCode !== null && !isInTrouble(current));
    });
    return recovered;
  }

  private drop(isOver: (agent: Agent) => boolean): void {
    for (const notice of this.notices) {
      notice.agents = notice.agents.filter((agent) => !isOver(agent));
      if (notice.agents.length === 0) notice.close();
    }
    this.notices = this.notices.filter(({ agents }) => agents.length > 0);
  }
}

function isWell(agent: Agent): boolean {
  const isHealing = agent.health.status === "self_healing";
  return !isInTrouble(agent) && !isHealing && agent.exitCode === null;
}

function isSame(one: Agent, other: Agent): boolean {
  return one.generation === other.generation && one.agentId === other.agentId;
}
