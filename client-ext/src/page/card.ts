import type { CardState, Intent } from "../cardMessages";
import type { Action, Transition } from "../protocol";
import { type Agent, offerOf, targetOf } from "../agentList";
import { clock, duration, STATES } from "../wording";
import { button, offered, offeredIn } from "./buttons";
import { composerBox } from "./composer";
import { h } from "./dom";
import { cardLine, isAboutPrompt } from "./lines";
import { promptPanel } from "./prompt";
import { turnAnswer } from "./turnAnswer";

const EVENTS_SHOWN = 10;

export function card(state: CardState, isOutdated: boolean, now: number): HTMLElement {
  const { surface, agent, actions, wholeAnswer, composer } = state;
  const { activity, prompt } = agent;
  const { lines } = agent.card;
  const main = offeredIn(agent, "main", "secondary.armed");
  return h(
    "article.card",
    {
      "data-key": `${agent.generation} ${agent.agentId}`,
      "data-agent": agent.agentId,
      "data-state": activity.state,
      "data-attention": agent.attention ?? "none",
      "aria-label": (agent.elsewhere ?? agent).name,
      "aria-busy": String(isOutdated),
      tabindex: "0",
    },
    heading(state, now),
    place(agent),
    ...lines.filter(({ id }) => id === "task").map((line) => cardLine(agent, line, now)),
    vitals(agent),
    prompt && promptPanel(state, prompt, now),
    ...lines
      .filter((line) => line.id !== "task" && !isAboutPrompt(line))
      .flatMap((line) =>
        line.id === "answer" ? turnAnswer(agent, wholeAnswer) : [cardLine(agent, line, now)],
      ),
    ...agent.notices.map(({ text }) => h("p.notice", {}, text)),
    main.length > 0 && h("div.answers.main", {}, ...main),
    composer && composerBox(agent, composer),
    surface === "editor"
      ? h(
          "details",
          {},
          h("summary", {}, "More"),
          editorTools(agent),
          timeline(agent.transitions, actions),
        )
      : browserTools(state),
  );
}

function heading({ surface, agent }: CardState, now: number): HTMLElement {
  const { state, since } = agent.card;
  const { name } = agent.elsewhere ?? agent;
  const tip = surface === "editor" ? "Show the terminal" : "Show the screen";
  return h(
    "header",
    {},
    h("span.indicator", { "aria-hidden": "true" }),
    h("h2", {}, act(agent, "name", "show", name, tip)),
    h("span.state", {}, state),
    h("span.elapsed", { title: "Time in this state" }, duration(now - since)),
  );
}

function place(agent: Agent): HTMLElement {
  const { repository, branch } = agent.project;
  const { until } = agent.approval;
  const setMode = offerOf(agent, "setMode");
  const mode = [agent.card.mode, until !== null && ` until ${clock(until)}`];
  return h(
    "div.place",
    {},
    h("span.where", { title: agent.cwd }, repository, branch && h("span.branch", {}, branch)),
    agent.exitCode === null &&
      (setMode ? offered(agent, setMode, "mode", ...mode) : h("span.mode", {}, ...mode)),
  );
}

function vitals({ health, card }: Agent): HTMLElement {
  const facts = [card.speed, card.guards].flatMap((fact) => (fact ? ` · ${fact}` : []));
  return h(
    "p.vitals",
    { title: [card.health, ...facts].join("") },
    h("span.health", { "data-health": health.status }, card.health),
    ...facts,
  );
}

function editorTools(agent: Agent): HTMLElement {
  return h(
    "div.tools",
    {},
    act(agent, "link", "show", "Terminal", `Terminal: ${agent.name}`),
    act(agent, "link", "explain", "Explain", `Explain: ${agent.name}`),
    ...offeredIn(agent, "more", "link"),
  );
}

function browserTools({ agent, composer }: CardState): HTMLElement {
  const screen = act(agent, "link", "show", "Screen", `Screen: ${agent.name}`);
  const offers = offeredIn(agent, "more", "link.armed");
  const unopened = offers.filter(({ dataset }) => dataset.key !== composer?.offerId);
  return h("div.tools.last", {}, screen, ...unopened);
}

export function timeline(transitions: Transition[], actions: Action[]): HTMLElement {
  const events = [
    ...transitions.map(({ timestamp, from, to, trigger }) => ({
      timestamp,
      text: `${STATES[from]} → ${STATES[to]}`,
      why: trigger,
    })),
    ...actions.map(({ timestamp, action, actor, device, subject, reason }) => ({
      timestamp,
      text: `${action} by ${device ?? actor.replace("_", "-")}: ${subject ?? reason}`,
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
