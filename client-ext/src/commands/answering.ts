/** The commands that answer a prompt, with what a person has picked or typed on its card. */

import type { Agent, Target } from "../agentList";
import { requestOf } from "../wording";
import { CANCELLED, confirm, requireAgent } from "./checks";
import type { Context } from "./context";

export async function approve(context: Context, agent: Agent, target: Target) {
  const { agentId, promptId } = target;
  const optionId = target.offer?.params.optionId as string | undefined;
  const { prompt, name } = agent;
  const isRefusal = prompt?.options.some(({ id, kind }) => id === optionId && kind === "reject");
  if (isRefusal && reasonFor(context, agent, target)) return deny(context, agent, target);
  const cut = isRefusal ? undefined : agent.card.lines.find(({ id }) => id === "cut");
  if ((cut ?? target.isCutShort) && prompt?.id === promptId) {
    const detail = [cut?.text, requestOf(prompt)].filter(Boolean).join("\n\n");
    if (!(await confirm(`${name} asks for this`, detail, "Approve"))) return CANCELLED;
    requireAgent(context, target);
  }
  return context.server.request("agent/approve", { agentId, promptId, optionId });
}

export function answerQuestion({ server, drafts }: Context, _: Agent, target: Target) {
  const { agentId, promptId, text, offer } = target;
  const optionIds = target.optionIds ?? (offer?.params.optionIds as string[] | undefined);
  const sent = server.request("agent/answer", { agentId, promptId, optionIds, text });
  return text ? drafts.sendWith(target, sent) : sent;
}

export function deny(context: Context, agent: Agent, target: Target) {
  const { agentId, promptId } = target;
  const message = reasonFor(context, agent, target);
  const sent = context.server.request("agent/deny", { agentId, promptId, message });
  return message ? context.drafts.sendWith(target, sent) : sent;
}

function reasonFor({ drafts }: Context, { prompt }: Agent, target: Target): string | undefined {
  return prompt?.canDenyWithMessage ? drafts.textFor(target) : undefined;
}
