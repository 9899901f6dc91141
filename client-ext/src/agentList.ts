/** Agents as the views list them, and how a button names the one that it was drawn for. */

import { attentionValues, type Snapshot, type Step } from "./protocol";

/** A button that has just appeared or moved ignores clicks for this long. */
export const ARMING_MS = 600;

export interface Agent extends Snapshot {
  /** Counts this window's connections. Each new server hands out the same ids again. */
  connection: number;
}

/** What the person saw when they clicked. */
export interface Target {
  connection: number;
  agentId: string;
  promptId: string | null;
  optionId?: string;
  step?: Step;
}

export function targetOf({ connection, agentId, prompt }: Agent): Target {
  return { connection, agentId, promptId: prompt?.id ?? null };
}

/** For the button that carries out the recommendation. */
export function stepOf(agent: Agent): Target {
  return { ...targetOf(agent), step: agent.recommendation?.action };
}

/** A key that stays the same while the same prompt is pending. */
export function promptKey(agent: Agent): string {
  return JSON.stringify(targetOf(agent));
}

/** In the server's order of attention, with no two of the same name. */
export function arrange(agents: readonly Agent[]): Agent[] {
  const rank = ({ attention }: Agent) =>
    attention ? attentionValues.indexOf(attention) : attentionValues.length;
  const sharesName = (agent: Agent) =>
    agents.some((other) => other !== agent && other.name === agent.name);
  return agents
    .map((agent) =>
      sharesName(agent) ? { ...agent, name: `${agent.name} (${agent.agentId})` } : agent,
    )
    .sort((a, b) => rank(a) - rank(b));
}

/** Keeps the shown prompt selected while it is pending, however the order changes. */
export function keepSelection(shown: Agent | undefined, candidates: Agent[]): Agent | undefined {
  return candidates.find((each) => shown && promptKey(each) === promptKey(shown)) ?? candidates[0];
}

export function isBlocked({ attention }: Snapshot): boolean {
  return attention !== null && attention !== "done";
}
