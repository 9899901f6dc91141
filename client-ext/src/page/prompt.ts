import type { CardState, Intent } from "../cardMessages";
import type { Prompt } from "../protocol";
import { type Agent, offerOf, promptKey, targetOf } from "../agentList";
import { isAnsweredOnCard } from "../wording";
import { button, offered } from "./buttons";
import { choices, field } from "./choices";
import { h } from "./dom";
import { cardLine } from "./lines";
import { request } from "./request";

const LOOKS: Partial<Record<string, string>> = { approve: "primary", deny: "secondary.submit" };

export function promptPanel(
  { agent, draft, isAnswering }: CardState,
  prompt: Prompt,
  now: number,
): HTMLElement {
  const parts = [verdicts(agent, draft), choices(agent, prompt, draft)];
  const isQuestion = prompt.kind === "question";
  const lines = (wanted: string) =>
    agent.card.lines.filter(({ id }) => id === wanted).map((line) => cardLine(agent, line, now));
  return h(
    "section.prompt",
    {
      "data-key": promptKey(agent),
      "data-target": JSON.stringify(targetOf(agent)),
      "aria-busy": String(isAnswering),
    },
    h("p.asks", {}, prompt.asks),
    ...request(agent, prompt),
    prompt.truncated && h("p.hold.cut", {}, "Part of it could not be read."),
    ...lines("held"),
    ...(isQuestion ? parts.reverse() : parts),
    ...(isAnswering
      ? [h("p.deadline.sending", { role: "status" }, "Sending…")]
      : lines("deadline")),
  );
}

function verdicts(agent: Agent, draft: string): HTMLElement {
  const show: Intent = { command: "show", target: targetOf(agent) };
  const needsTerminal = !offerOf(agent, "approve") && !isAnsweredOnCard(agent);
  // A prompt has one field, which every Deny takes along.
  const reason = !offerOf(agent, "answer") && offerOf(agent, "denyWithReason")?.text;
  return h(
    "div.answers",
    {},
    needsTerminal && button("primary.armed", show, `Answer: ${agent.name}`, "Answer"),
    ...agent.offers
      .filter(({ row, text }) => row === "prompt" && !text)
      .map((offer) => offered(agent, offer, `${LOOKS[offer.id] ?? "secondary"}.armed`)),
    reason && field(reason, draft),
  );
}
