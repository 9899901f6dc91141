import type { Intent } from "../cardMessages";
import type { Prompt } from "../protocol";
import { type Agent, promptKey, targetOf } from "../agentList";
import { ASKS, offersApproval, subjectOf, timeLeft } from "../wording";
import { button } from "./buttons";
import { type Child, h } from "./dom";

export function promptPanel(agent: Agent, prompt: Prompt, now: number): HTMLElement {
  const answer = (look: string, command: Intent["command"], label: string) =>
    button(`${look}.armed`, { command, target: targetOf(agent) }, `${label}: ${agent.name}`, label);
  return h(
    "section.prompt",
    { "data-key": promptKey(agent) },
    h("p.asks", {}, ASKS[prompt.kind]),
    h("pre", { tabindex: "0" }, subjectOf(prompt)),
    prompt.truncated && h("p.hold.cut", {}, "Part of it could not be read."),
    prompt.hold && h("p.hold", { "data-guarded": String(prompt.guarded) }, `Held: ${prompt.hold}`),
    h(
      "div.answers",
      {},
      offersApproval(prompt)
        ? answer("primary", "approve", "Approve")
        : answer("primary", "show", "Answer"),
      answer("secondary", "deny", "Deny"),
      prompt.canAllowHere && answer("secondary", "allowHere", "Always Allow Here"),
    ),
    options(agent, prompt),
    deadline(agent, now),
  );
}

function options(agent: Agent, prompt: Prompt): Child {
  const items = prompt.options.map(({ id, label }) => {
    const intent: Intent = { command: "approve", target: { ...targetOf(agent), optionId: id } };
    return h("li", { "data-key": id }, button("option.armed", intent, label, label));
  });
  return items.length > 0 && h("ol.options", { "aria-label": "The prompt's options" }, ...items);
}

function deadline(agent: Agent, now: number): Child {
  const { phase, deadline } = agent.approval;
  if (deadline === null) return null;
  const left = timeLeft(deadline, now);
  if (phase === "held") return h("p.deadline", {}, `Declined in ${left} unless you answer`);
  const cancel: Intent = { command: "cancelCountdown", target: targetOf(agent) };
  return (
    phase === "countdown" &&
    h(
      "p.countdown",
      {},
      h("span", {}, `Approving in ${left}`),
      button("secondary", cancel, "Leave the answer to you", "Cancel"),
    )
  );
}
