/** What a command checks before it acts: that the person means it, and that nothing has changed. */

import * as vscode from "vscode";
import type { Agent, Target } from "../agentList";
import { inline, visible } from "../text";
import type { Context } from "./context";

const CHANGES = {
  agent: "That agent has gone",
  prompt: "That prompt has gone",
  newPrompt: "A prompt has come up meanwhile",
  offer: "That no longer applies",
};

/** What a command that answers a prompt gives if the person backed out. */
export const CANCELLED = Symbol("cancelled");

/** What a person was deciding about has changed meanwhile. */
export class Stale extends Error {
  constructor(what: keyof typeof CHANGES) {
    super(`${CHANGES[what]}, so nothing was sent.`);
  }
}

export async function confirm(question: string, detail: string, yes: string): Promise<boolean> {
  const options = { modal: true, detail: visible(detail) };
  return (await vscode.window.showWarningMessage(inline(question), options, yes)) === yes;
}

export function requireAgent({ agents }: Context, target: Target): Agent {
  const agent = agents.find(target);
  if (!agent) throw new Stale("agent");
  return agent;
}
