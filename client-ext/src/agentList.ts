/** Agents as the views list them, and how a button names the one that it was drawn for. */

import {
  attentionValues,
  type Offer,
  type Requests,
  type Snapshot,
  type State,
  type Step,
} from "./protocol";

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
  optionId?: string;
  step?: Step;
  /** What was picked or typed on a card. */
  optionIds?: string[];
  text?: string;
  /** One of the files of an edit. */
  path?: string;
  /** The button or the row had no room for all that the prompt asks. */
  isCutShort?: boolean;
}

export function targetOf({ generation, agentId, prompt }: Agent): Target {
  return { generation, agentId, promptId: prompt?.id ?? null };
}

/** The server's words for this request, if it applies to the agent now. */
export function offerOf({ offers }: Snapshot, method: keyof Requests): Offer | undefined {
  return offers.find((offer) => offer.method === method);
}

/** For the button that carries out the recommendation. */
export function stepOf(agent: Agent): Target {
  return { ...targetOf(agent), step: agent.recommendation?.action };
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
  const sharesName = (agent: Agent) =>
    agents.some((other) => other !== agent && other.name === agent.name);
  return agents
    .map((agent) =>
      sharesName(agent) ? { ...agent, name: `${agent.name} (${agent.agentId})` } : agent,
    )
    .map((agent) => (isHere(agent) ? agent : withProject(agent)))
    .sort((a, b) => Number(!!a.elsewhere) - Number(!!b.elsewhere) || rank(a) - rank(b));
}

function withProject(agent: Agent): Agent {
  const { name, project } = agent;
  return { ...agent, name: `${name} in ${project.repository}`, elsewhere: { name } };
}

/** When it entered its state. A finished turn counts on from its end when the agent goes idle. */
export function stateSince({ activity, attention, transitions }: Agent): number {
  const isResting = (state: State) => state === "waiting" || state === "idle";
  const ends = transitions.filter(({ from, to }) => !isResting(from) && isResting(to));
  const hasEnd = attention === "done" && ends.length > 0;
  return hasEnd ? Math.max(...ends.map(({ timestamp }) => timestamp)) : activity.since;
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
