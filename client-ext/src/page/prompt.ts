import type { CardState, Intent } from "../cardMessages";
import type { Prompt } from "../protocol";
import { offerOf, promptKey, targetOf } from "../agentList";
import { isAnsweredOnCard } from "../wording";
import { button, offered } from "./buttons";
import { choices, field } from "./choices";
import { h } from "./dom";
import { cardLine } from "./lines";
import { request } from "./request";

const LOOKS: Partial<Record<string, string>> = { approve: "primary", deny: "secondary.submit" };

export function promptPanel(state: CardState, prompt: Prompt, now: number): HTMLElement {
  const { agent, draft, isAnswering } = state;
  const parts = [verdicts(state), choices(agent, prompt, draft)];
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
    ...request(state, prompt),
    ...lines("cut"),
    ...lines("held"),
    ...(isQuestion ? parts.reverse() : parts),
    ...(isAnswering ? [h("p.sending", { role: "status" }, "Sending…")] : lines("deadline")),
  );
}

function verdicts({ surface, agent, draft }: CardState): HTMLElement {
  const show: Intent = { command: "show", target: targetOf(agent) };
  const needsTerminal = !offerOf(agent, "approve") && !isAnsweredOnCard(agent);
  // A prompt has one field, which every Deny takes along.
  const reason = !offerOf(agent, "answer") && offerOf(agent, "denyWithReason")?.text;
  return h(
    "div.answers",
    {},
    needsTerminal &&
      (surface === "editor"
        ? button("primary.armed", show, `Answer: ${agent.name}`, "Answer")
        : h("p.elsewhere", {}, "Only its terminal can accept this.")),
    ...agent.offers
      .filter(({ row, text }) => row === "prompt" && !text)
      .map((offer) => offered(agent, offer, `${LOOKS[offer.id] ?? "secondary"}.armed`)),
    reason && field(reason, draft),
  );
}
