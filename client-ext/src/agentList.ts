/** Agents as the views list them, and how a button names the one that it was drawn for. */

import { attentionValues, type Offer, type Snapshot } from "./protocol";

/** A button that has just appeared or moved ignores clicks for this long. */
export const ARMING_MS = 600;

export interface Agent extends Snapshot {
  /** Ids hold within one generation. A server that takes no agents over starts the next. */
  generation: number;
  /** For an agent of another project, its name without that project, which `name` includes. */
  elsewhere?: { name: string };
}

/** What the person saw when they clicked. */
export interface Target {
  generation: number;
  agentId: string;
  promptId: string | null;
  offer?: Offer;
  /** What was picked or typed on a card. */
  optionIds?: string[];
  text?: string;
  /** One of the files of an edit. */
  path?: string;
  /** The button or the row had no room for all that the prompt asks. */
  isCutShort?: boolean;
}

export function targetOf({ generation, agentId, prompt }: Agent, offer?: Offer): Target {
  return { generation, agentId, promptId: prompt?.id ?? null, ...(offer && { offer }) };
}

export function offerOf({ offers }: Snapshot, id: string): Offer | undefined {
  return offers.find((offer) => offer.id === id);
}

/** A key that stays the same while the same prompt is pending. */
export function promptKey(of: Agent | Target): string {
  const { generation, agentId, promptId } = "prompt" in of ? targetOf(of) : of;
  return JSON.stringify([generation, agentId, promptId]);
}

/** This window's first, then by attention. No two share a name, and the others name their project. */
export function arrange(
  agents: readonly Agent[],
  isHere: (agent: Agent) => boolean = () => true,
): Agent[] {
  const rank = ({ attention }: Agent) =>
    attention ? attentionValues.indexOf(attention) : attentionValues.length;
  const counts = new Map<string, number>();
  for (const { name } of agents) counts.set(name, (counts.get(name) ?? 0) + 1);
  return agents
    .map((agent) =>
      counts.get(agent.name) === 1 ? agent : { ...agent, name: `${agent.name} (${agent.agentId})` },
    )
    .map((agent) => (isHere(agent) ? agent : withProject(agent)))
    .sort((a, b) => Number(!!a.elsewhere) - Number(!!b.elsewhere) || rank(a) - rank(b));
}

function withProject(agent: Agent): Agent {
  const { name, project } = agent;
  return { ...agent, name: `${name} in ${project.repository}`, elsewhere: { name } };
}

/** Keeps the shown prompt selected while it is pending. Only another project's gives way, to ours. */
export function keepSelection(shown: Agent | undefined, candidates: Agent[]): Agent | undefined {
  const ours = candidates.filter((each) => !each.elsewhere);
  const pool = ours.length > 0 ? ours : candidates;
  return pool.find((each) => shown && promptKey(each) === promptKey(shown)) ?? pool[0];
}

export function isBlocked({ attention }: Snapshot): boolean {
  return attention !== null && attention !== "done";
}
