import type { CardState, Intent } from "../cardMessages";
import type { Prompt } from "../protocol";
import { type Agent, promptKey, targetOf } from "../agentList";
import { ASKS, isAnsweredOnCard, isOwnQuestion, timeLeft } from "../wording";
import { button, offered } from "./buttons";
import { choices, field } from "./choices";
import { type Child, h } from "./dom";
import { request } from "./request";

export function promptPanel(
  { agent, draft, isAnswering }: CardState,
  prompt: Prompt,
  now: number,
): HTMLElement {
  const parts = [verdicts(agent, prompt, draft), choices(agent, prompt, draft)];
  const isQuestion = prompt.kind === "question";
  // That a question or a plan is left to a person needs no saying.
  const hold = (prompt.guarded || !isOwnQuestion(prompt)) && prompt.hold;
  return h(
    "section.prompt",
    {
      "data-key": promptKey(agent),
      "data-target": JSON.stringify(targetOf(agent)),
      "aria-busy": String(isAnswering),
    },
    h("p.asks", {}, ASKS[prompt.kind]),
    ...request(agent, prompt),
    prompt.truncated && h("p.hold.cut", {}, "Part of it could not be read."),
    hold && h("p.hold", { "data-guarded": String(prompt.guarded) }, `Held: ${hold}`),
    ...(isQuestion ? parts.reverse() : parts),
    isAnswering ? h("p.deadline.sending", { role: "status" }, "Sending…") : deadline(agent, now),
  );
}

function verdicts(agent: Agent, prompt: Prompt, draft: string): HTMLElement {
  const show: Intent = { command: "show", target: targetOf(agent) };
  return h(
    "div.answers",
    {},
    offered(agent, "agent/approve", "primary.armed", "approve") ??
      (!isAnsweredOnCard(prompt) &&
        button("primary.armed", show, `Answer: ${agent.name}`, "Answer")),
    offered(agent, "agent/deny", "secondary.submit.armed", "deny"),
    offered(agent, "guard/allow", "secondary.armed", "allowHere"),
    prompt.canDenyWithMessage && !prompt.acceptsText && field("Deny with a reason", draft),
  );
}

function deadline(agent: Agent, now: number): Child {
  const { phase, deadline } = agent.approval;
  if (deadline === null) return null;
  const left = timeLeft(deadline, now);
  if (phase === "held") return h("p.deadline", {}, `Declined in ${left} unless you answer`);
  const cancel = offered(agent, "agent/cancelCountdown", "secondary", "cancelCountdown");
  return cancel && h("p.countdown", {}, h("span", {}, `Approving in ${left}`), cancel);
}
