/** Decides which agent a command acts on. */

import * as vscode from "vscode";
import { hasCode } from "../failures";
import { errorCodes } from "../protocol";
import { type Agent, type Target, targetOf } from "../agentList";
import { fits, inline } from "../text";
import { toast } from "../toasts";
import { placeOf, SUMMARY_CHARACTERS } from "../wording";
import type { AgentCommand } from "./agentCommands";
import { CANCELLED, requireAgent, Stale } from "./checks";
import type { Context } from "./context";

/** A button gives its target, the key gives "activeTerminal", and the palette gives nothing. */
export type Trigger = Target | "activeTerminal" | undefined;

const DOUBLE_CLICK_MS = 800;
let lastAnswer = { key: "", at: 0 };

export async function runOnAgent(context: Context, command: AgentCommand, trigger: Trigger) {
  const target = typeof trigger === "object" ? trigger : await choose(context, command, trigger);
  if (!target || (command.answersPrompt && isDoubleClick(command, target))) return;
  try {
    // Without a prompt's id the server would answer whichever is pending.
    if (command.answersPrompt && target.promptId === null) throw new Stale("prompt");
    const outcome = await command.run(context, requireAgent(context, target), target);
    // A click after a dialog is no double click, however soon it comes.
    if (outcome === CANCELLED) lastAnswer = { key: "", at: 0 };
  } catch (error) {
    const stale = hasCode(error, errorCodes.noSuchPrompt) ? new Stale("prompt") : error;
    if (!(stale instanceof Stale)) throw error;
    toast("information", stale.message);
  }
}

/** Its second click would find the prompt gone, and say that nothing was sent. */
function isDoubleClick({ title }: AgentCommand, target: Target): boolean {
  const { key, at } = lastAnswer;
  lastAnswer = { key: JSON.stringify([title, target]), at: performance.now() };
  return lastAnswer.key === key && lastAnswer.at < at + DOUBLE_CLICK_MS;
}

async function choose(context: Context, command: AgentCommand, trigger: Exclude<Trigger, Target>) {
  const agent = trigger ? context.terminals.activeAgent : await pickAgent(context, command);
  const isCutShort = !trigger && !fits(agent?.prompt?.summary ?? "", SUMMARY_CHARACTERS);
  return agent && { ...targetOf(agent), isCutShort };
}

/** With several agents the person always picks, even if only one of them fits. */
async function pickAgent({ agents, terminals }: Context, { title, offers }: AgentCommand) {
  const [isOffered, otherwise] = offers;
  const fitting = agents.all.filter(isOffered);
  const [first] = fitting;
  if (!first) {
    toast("information", otherwise);
    return undefined;
  }
  if (agents.all.length === 1 && agents.isOurs(first)) return first;
  const active = terminals.activeAgent;
  const items = fitting
    .sort((a, b) => Number(b === active) - Number(a === active))
    .map((agent) => item(agent, agent === active));
  const options = { title, placeHolder: "Which agent?", matchOnDescription: true };
  return (await vscode.window.showQuickPick(items, options))?.agent;
}

function item(agent: Agent, isActive: boolean) {
  const { name, prompt, card } = agent;
  return {
    agent,
    label: inline(name, 60),
    description: inline(placeOf(agent)) + (isActive ? " · the active terminal" : ""),
    detail: prompt ? `${prompt.asks}: ${inline(prompt.summary)}` : card.state,
  };
}
