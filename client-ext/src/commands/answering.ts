/** The commands that carry what a person picked or typed on a card. */

import type { Agent, Target } from "../agentList";
import { messageOf } from "../text";
import type { Context } from "./context";

export function answerQuestion(context: Context, _: Agent, target: Target) {
  const { agentId, promptId, optionIds, text } = target;
  const sent = context.server.request("agent/answer", { agentId, promptId, optionIds, text });
  return keepingText(context, target, sent);
}

export function deny(context: Context, _: Agent, target: Target) {
  const { agentId, promptId, text } = target;
  const sent = context.server.request("agent/deny", { agentId, promptId, message: text });
  return keepingText(context, target, sent);
}

/** The card's field goes with its prompt, so the failure then quotes what was typed. */
async function keepingText({ agents }: Context, target: Target, sent: Promise<unknown>) {
  try {
    await sent;
  } catch (error) {
    if (!target.text || agents.find(target)?.prompt?.id === target.promptId) throw error;
    throw new Error(`${messageOf(error)}. You wrote: ${target.text}`, { cause: error });
  }
}
