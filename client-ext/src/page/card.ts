import type { CardState, Intent } from "../cardMessages";
import type { Action } from "../protocol";
import { type Agent, offerOf, stateSince, stepOf, targetOf } from "../agentList";
import { duration, HEALTH, MODES, STATES, timeLeft } from "../wording";
import { button, offered } from "./buttons";
import { turnAnswer } from "./turnAnswer";
import { turnChanges } from "./turnChanges";
import { type Child, h } from "./dom";
import { promptPanel } from "./prompt";
import { queueRows } from "./queue";

const EVENTS_SHOWN = 10;

export function card(state: CardState, isOutdated: boolean, now: number): HTMLElement {
  const { agent, actions, wholeAnswer } = state;
  const { activity, prompt } = agent;
  return h(
    "article.card",
    {
      "data-key": `${agent.generation} ${agent.agentId}`,
      "data-state": activity.state,
      "data-attention": agent.attention ?? "none",
      "aria-label": (agent.elsewhere ?? agent).name,
      "aria-busy": String(isOutdated),
      tabindex: "0",
    },
    heading(agent, now),
    place(agent),
    vitals(agent),
    prompt && promptPanel(state, prompt, now),
    ...turnAnswer(agent, wholeAnswer),
    turnChanges(agent),
    ...agent.notices.map(({ text }) => h("p.notice", {}, text)),
    ...queueRows(agent),
    advice(agent, now),
    h("details", {}, h("summary", {}, "More"), tools(agent), timeline(agent, actions)),
  );
}

function heading(agent: Agent, now: number): HTMLElement {
  const { state } = agent.activity;
  const { name } = agent.elsewhere ?? agent;
  const label = agent.attention === "done" ? "Done" : STATES[state];
  return h(
    "header",
    {},
    h("span.indicator", { "aria-hidden": "true" }),
    h("h2", {}, act(agent, "name", "show", name, "Show the terminal")),
    h("span.state", {}, label),
    h("span.elapsed", { title: "Time in this state" }, duration(now - stateSince(agent))),
  );
}

function place(agent: Agent): HTMLElement {
  const { repository, branch } = agent.project;
  const { mode, until } = agent.approval;
  const label = MODES[mode].label + (until === null ? "" : ` until ${clock(until)}`);
  return h(
    "div.place",
    {},
    h("span.where", { title: agent.cwd }, repository, branch && h("span.branch", {}, branch)),
    agent.exitCode === null && act(agent, "mode", "setMode", label, "Set the mode"),
  );
}

function vitals({ activity, approval, health }: Agent): HTMLElement {
  const tokens = Math.round(activity.tokenVelocity);
  const facts = [
    health.reason ?? activity.error,
    activity.tool,
    tokens > 0 && `${tokens.toLocaleString()} tokens/min`,
    approval.coverage === "calls" ? "Guards every call" : "Guards prompts only",
  ].filter((fact) => !!fact);
  return h(
    "p.vitals",
    { title: facts.join(" · ") },
    h("span.health", { "data-health": health.status }, HEALTH[health.status]),
    ...facts.map((fact) => fact && ` · ${fact}`),
  );
}

function advice(agent: Agent, now: number): Child {
  if (!agent.recommendation) return null;
  const { action, reason, dueAt, resetAt } = agent.recommendation;
  const step = offerOf(agent, "agent/recover")?.label;
  const isComing = step && dueAt !== null && dueAt > now && agent.approval.mode === "unattended";
  return h(
    "section.advice",
    { "data-key": action },
    h("p.reason", {}, reason),
    resetAt !== null && h("p.deadline.reset", {}, `The limit resets at ${clock(resetAt)}`),
    isComing && h("p.deadline", {}, `Next step in ${timeLeft(dueAt, now)}`),
    step && button("secondary.armed", { command: "recover", target: stepOf(agent) }, reason, step),
  );
}

function tools(agent: Agent): HTMLElement {
  const isRunning = agent.exitCode === null;
  const tool = (command: Intent["command"], label: string) =>
    act(agent, "link", command, label, `${label}: ${agent.name}`);
  return h(
    "div.tools",
    {},
    tool("show", "Terminal"),
    isRunning && tool("send", "Message"),
    isRunning && tool("queueTask", "Queue Task"),
    tool("explain", "Explain"),
    offered(agent, "agent/restart", "link", "restart"),
    offered(agent, "agent/kill", "link", "kill"),
    offered(agent, "agent/remove", "link", "remove"),
  );
}

function timeline(agent: Agent, actions: Action[]): HTMLElement {
  const events = [
    ...agent.transitions.map(({ timestamp, from, to, trigger }) => ({
      timestamp,
      text: `${STATES[from]} → ${STATES[to]}`,
      why: trigger,
    })),
    ...actions.map(({ timestamp, action, actor, subject, reason }) => ({
      timestamp,
      text: `${action} by ${actor.replace("_", "-")}${subject ? `: ${subject}` : ""}`,
      why: reason,
    })),
  ];
  const rows = events
    .sort((a, b) => b.timestamp - a.timestamp)
    .slice(0, EVENTS_SHOWN)
    .map(({ timestamp, text, why }) =>
      h("li", { title: `${text}\n${why}` }, h("time", {}, clock(timestamp, "medium")), text),
    );
  return h("ol.timeline", { "aria-label": "Recent transitions and actions" }, ...rows);
}

function act(agent: Agent, look: string, command: Intent["command"], label: string, tip: string) {
  return button(look, { command, target: targetOf(agent) }, tip, label);
}

function clock(time: number, timeStyle: "short" | "medium" = "short"): string {
  return new Date(time).toLocaleTimeString(undefined, { timeStyle });
}
