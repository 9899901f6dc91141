/** Carries out any offer of the server: asks what it says to ask, then sends its request. */

import type { Agent, Target } from "../agentList";
import type { Offer, Requests, Snapshot } from "../protocol";
import { confirm, requireAgent } from "./checks";
import type { Context } from "./context";
import { agreeAndDo } from "./landing";
import { warnIfUnstored } from "./tasks";

export async function acceptOffer(
  context: Context,
  agent: Agent,
  target: Target,
  offer: Offer,
  title: string,
): Promise<void> {
  const { label, caution, text, planned, params } = offer;
  const send = async (more: object = {}) => {
    requireAgent(context, target);
    return context.server.request(offer.method as keyof Requests, { ...params, ...more });
  };
  const question = `${label}${label.includes(" ") ? ":" : ""} ${agent.name}?`;
  if (caution && !(await confirm(question, caution, label))) return;
  if (planned) {
    await agreeAndDo(context, agent, offer, send);
  } else if (!text) {
    await send();
  } else if (target.text === undefined) {
    context.composers.begin(agent, target, offer.id, title);
    await context.cards.reveal(target);
  } else {
    await context.composers.send(target, async () => {
      const after = await send({ [text.param]: target.text });
      if (params.queue) warnIfUnstored(after as Snapshot);
    });
  }
}
