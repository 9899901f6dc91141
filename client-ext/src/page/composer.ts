import { type Agent, offerOf, targetOf } from "../agentList";
import type { Composer } from "../cardMessages";
import { button, offered } from "./buttons";
import { field, isTouchScreen } from "./choices";
import { type Child, h } from "./dom";

/** The box in which a message, a task or a command is written. A redraw keeps what it holds. */
export function composerBox(agent: Agent, composer: Composer): Child {
  const { offerId, title, text, failure, isSending } = composer;
  const offer = offerOf(agent, offerId);
  if (!offer?.text) return null;
  const cancel = { command: "closeComposer", target: targetOf(agent) } as const;
  const hint = isTouchScreen() ? "What should it do?" : "Enter sends, and Shift+Enter adds a line";
  const box = offer.text.multiline
    ? h("textarea.field", { rows: "4", "aria-label": title, placeholder: hint }, text)
    : field(offer.text, text);
  return h(
    "section.composer",
    { "data-target": JSON.stringify(targetOf(agent, offer)), "aria-busy": String(isSending) },
    box,
    offered(agent, offer, "primary.submit", title),
    button("secondary", cancel, "Drop this text", "Cancel"),
    failure && h("p.notice", { role: "alert" }, failure),
  );
}
