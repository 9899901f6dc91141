/** What the notifications say. */

import { type Agent, offerOf, promptKey, targetOf } from "./agentList";
import { fits, inline } from "./text";
import type { Button, Severity } from "./toasts";
import { isAnsweredOnCard, requestOf } from "./wording";

export type Announcement = [severity: Severity, message: string, ...buttons: Button[]];

const NAMES_LISTED = 5;

/** Identifies what needs attention, so that it is announced only once. */
export function noticeKey(agent: Agent): string | undefined {
  if (agent.attention === "prompt") return promptKey(agent);
  return agent.attention ? `${agent.generation} ${agent.agentId} ${agent.attention}` : undefined;
}

/** One notification for the prompts among these agents, one for failures, one for finished turns. */
export function announce(agents: Agent[]): Announcement[] {
  const groups = [
    { kinds: ["prompt"], one: asked, severity: "warning", many: "need an answer" },
    { kinds: ["error", "stalled"], one: failed, severity: "error", many: "are in trouble" },
    { kinds: ["done"], one: finished, severity: "information", many: "have finished" },
  ] as const;
  return groups.flatMap(({ kinds, one, severity, many }): Announcement[] => {
    const group = agents.filter((agent) => kinds.some((kind) => kind === agent.attention));
    if (group.length < 2) return group.map(one);
    const message = `${group.length} agents ${many}: ${names(group)}`;
    return [[severity, message, ["Show Agents", "unstuck.agents.focus"]]];
  });
}

export function announceRecovery(agents: Agent[]): Announcement {
  return ["information", `${names(agents)} ${agents.length > 1 ? "have" : "has"} recovered.`];
}

function asked(agent: Agent): Announcement {
  const { prompt } = agent;
  if (!prompt) return failed(agent);
  const hold = prompt.hold ? ` Held: ${inline(prompt.hold, 200)}` : "";
  // Ctrl+Shift+A presses a notification's first button, so that one must not answer.
  const buttons = [button("Show", "show", agent)];
  const approval = offerOf(agent, "approve");
  if (approval && !approval.caution && fits(requestOf(prompt))) {
    buttons.push(button(approval.label, "approve", agent));
  } else if (approval || isAnsweredOnCard(agent)) {
    buttons.push(button(approval ? "Review" : "Answer", "showCard", agent));
  }
  for (const { id, label, row, text } of agent.offers) {
    if (row === "prompt" && id !== "approve" && !text) buttons.push(button(label, id, agent));
  }
  const request = `${inline(agent.name, 60)} ${prompt.asks}: “${inline(requestOf(prompt))}”`;
  return ["warning", request + hold, ...buttons];
}

function failed(agent: Agent): Announcement {
  const { activity, attention, health, recommendation } = agent;
  const hasFindings = agent.findings.some(({ needsYou }) => needsYou);
  const cause =
    activity.error ??
    (attention === "stalled" && !hasFindings ? recommendation?.reason : null) ??
    health.reason;
  const stalled = hasFindings ? "needs you" : "has stalled";
  const what = `${inline(agent.name, 60)} ${attention === "stalled" ? stalled : "has failed"}`;
  const buttons = [button("Show", "show", agent)];
  for (const offer of agent.offers) {
    const isAtHand = offer.row === "main" && !offer.planned;
    if (isAtHand) buttons.push([offer.label, "unstuck.offer", targetOf(agent, offer)]);
  }
  return ["error", cause ? `${what}: ${inline(cause)}` : `${what}.`, ...buttons];
}

function finished(agent: Agent): Announcement {
  const checked = agent.check?.status === "passed" ? ", and its check has passed" : "";
  const what = `${inline(agent.name, 60)} has finished${checked}`;
  const answer = agent.answer?.replace(/\s+/g, " ");
  const message = answer ? `${what}: ${inline(answer, 200)}` : `${what}.`;
  return ["information", message, button("Show", "show", agent)];
}

function names(agents: Agent[]): string {
  const listed = agents.slice(0, NAMES_LISTED).map((agent) => inline(agent.name, 60));
  return listed.join(", ") + (agents.length > NAMES_LISTED ? ", …" : "");
}

function button(title: string, command: string, agent: Agent): Button {
  return [title, `unstuck.${command}`, targetOf(agent)];
}
