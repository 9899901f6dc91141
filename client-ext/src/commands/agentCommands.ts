/** The commands that act on one agent. */

import * as vscode from "vscode";
import type { Requests, Snapshot } from "../protocol";
import { type Agent, offerOf, type Target } from "../agentList";
import { explanationText } from "../reports";
import { inline, messageOf, shortName } from "../text";
import { requestOf } from "../wording";
import { answerQuestion, approve, deny } from "./answering";
import { redo, removeAgent, reviewChanges, undo } from "./changes";
import { CANCELLED, confirm, requireAgent, Stale } from "./checks";
import type { Context } from "./context";
import { pickMode } from "./modes";
import { editQueue, resumeQueue } from "./queue";
import { warnIfUnstored } from "./tasks";
import { showChange, showPlan } from "./reading";

export interface AgentCommand {
  title: string;
  /** The agents that the palette offers, and what it says when there is none. */
  offers: [fits: (agent: Agent) => boolean, otherwise: string];
  /** The button was drawn for one prompt, and does nothing once that has gone. */
  answersPrompt?: true;
  run(context: Context, agent: Agent, target: Target): unknown;
}

type Choice = AgentCommand["offers"];
const ANY: Choice = [() => true, "There is no agent."];
const ASKING: Choice = [({ prompt }) => !!prompt, "No agent is at a prompt."];
const RUNNING: Choice = [(agent) => agent.exitCode === null, "No agent is running."];

export const AGENT_COMMANDS: Record<string, AgentCommand> = {
  approve: {
    title: "Approve",
    offers: offering("agent/approve", "No agent asks for approval."),
    answersPrompt: true,
    run: approve,
  },
  deny: { title: "Deny", offers: ASKING, answersPrompt: true, run: deny },
  answer: { title: "Answer", offers: ASKING, answersPrompt: true, run: answerQuestion },
  showChange: { title: "Open Diff", offers: ASKING, run: showChange },
  showPlan: { title: "Open Plan", offers: ASKING, run: showPlan },
  allowHere: {
    title: "Always Allow Here",
    offers: offering("guard/allow", "No held command can be allowed."),
    answersPrompt: true,
    run: allowHere,
  },
  cancelCountdown: {
    title: "Cancel Countdown",
    offers: offering("agent/cancelCountdown", "No countdown is running."),
    answersPrompt: true,
    run: ({ server }, _, { agentId, promptId }) =>
      server.request("agent/cancelCountdown", { agentId, promptId }),
  },
  forceApprove: { title: "Force Approve", offers: RUNNING, run: forceApprove },
  setMode: { title: "Set Mode", offers: RUNNING, run: setMode },
  send: compose("Send Message", {}),
  queueTask: compose("Queue Task", { queue: true }),
  editQueue: {
    title: "Edit Queue",
    offers: [({ queue }) => !!queue, "No task is queued."],
    run: editQueue,
  },
  resumeQueue: {
    title: "Resume Queue",
    offers: [({ queue }) => queue?.stopped ?? false, "No queue has stopped."],
    run: resumeQueue,
  },
  show: {
    title: "Show Terminal",
    offers: ANY,
    run: ({ terminals }, agent) => terminals.show(agent),
  },
  explain: { title: "Explain State", offers: ANY, run: explain },
  recover: {
    title: "Carry Out Recommendation",
    offers: offering("agent/recover", "Nothing is recommended for any agent."),
    run: recover,
  },
  reviewChanges: { title: "Review Changes", offers: ANY, run: reviewChanges },
  undo: { title: "Undo Last Task", offers: ANY, run: undo },
  redo: { title: "Redo Undone Task", offers: ANY, run: redo },
  restart: end("Restart", "agent/restart", ANY[1]),
  kill: end("Kill", "agent/kill", RUNNING[1]),
  remove: end("Remove", "agent/remove", "No agent has exited."),
};

function offering(method: keyof Requests, otherwise: string): Choice {
  return [(agent) => !!offerOf(agent, method), otherwise];
}

function end(
  title: string,
  method: "agent/restart" | "agent/kill" | "agent/remove",
  otherwise: string,
): AgentCommand {
  const run = async (context: Context, agent: Agent, target: Target) => {
    const offer = offerOf(agent, method);
    if (!offer) throw new Stale("state");
    const detail = offer.caution;
    if (!detail || (await confirm(`${title} ${agent.name}?`, detail, title))) {
      if (method === "agent/remove") await removeAgent(context, agent, target);
      else await context.server.request(method, { agentId: requireAgent(context, target).agentId });
    }
  };
  return { title, offers: offering(method, otherwise), run };
}

async function allowHere(context: Context, agent: Agent, target: Target) {
  const prompt = promptSeen(agent, target);
  if (!prompt) throw new Stale("prompt");
  const question = `Always allow this in ${agent.project.repository}?`;
  const detail =
    `${requestOf(prompt)}\n\nThe guard holds it: ${prompt.hold ?? ""}\n\n` +
    `${agent.name} runs it now. ${offerOf(agent, "guard/allow")?.caution ?? ""} ` +
    "Manage Learned Prompts takes that back.";
  if (!(await confirm(question, detail, "Always Allow Here"))) return CANCELLED;
  const { agentId } = requireAgent(context, target);
  return context.server.request("guard/allow", { agentId, promptId: prompt.id });
}

async function forceApprove(context: Context, agent: Agent, target: Target): Promise<void> {
  const { agentId, name } = agent;
  const prompt = promptSeen(agent, target);
  if (prompt && (prompt.guarded || target.isCutShort)) {
    const hold = prompt.guarded ? `\n\nThe guard holds it: ${prompt.hold ?? ""}` : "";
    const detail = requestOf(prompt) + hold;
    if (!(await confirm(`Force ${name} to go on?`, detail, "Force Approve"))) return;
  }
  // The server checks nothing for a forced key, so this is the last check.
  requireAgent(context, target);
  promptSeen(await context.server.request("agent/snapshot", { agentId }), target);
  if (prompt?.offScreen) {
    await context.server.request("agent/approve", { agentId, promptId: prompt.id });
    return;
  }
  await context.server.request("agent/approve", { agentId, force: true });
  vscode.window.setStatusBarMessage(`Sent Enter to ${shortName(name)}`, 4000);
}

async function recover({ server }: Context, agent: Agent, { step }: Target): Promise<void> {
  // A button that says "Remind" must not restart.
  if (step && step !== agent.recommendation?.action) throw new Stale("recommendation");
  await server.request("agent/recover", { agentId: agent.agentId });
}

async function setMode(context: Context, agent: Agent, target: Target): Promise<void> {
  const picked = await pickMode(`Set Mode: ${inline(agent.name, 60)}`, agent.approval.mode);
  if (!picked) return;
  const { agentId } = requireAgent(context, target);
  await context.server.request("agent/configure", { agentId, ...picked });
}

function compose(name: string, how: { queue?: true }): AgentCommand {
  const run = (context: Context, agent: Agent, target: Target) =>
    send(context, target, `${name}: ${inline(agent.name, 60)}`, how);
  return { title: name, offers: RUNNING, run };
}

async function send(context: Context, target: Target, title: string, how: { queue?: true }) {
  let value: string | undefined;
  let prompt: string | undefined;
  while (
    (value = await vscode.window.showInputBox({ title, value, prompt, ignoreFocusOut: true }))
  ) {
    try {
      const { agentId } = requireAgent(context, target);
      const after = await context.server.request("agent/send", { agentId, text: value, ...how });
      if (how.queue) warnIfUnstored(after);
      return;
    } catch (error) {
      // The box opens again, so that the text is not lost.
      prompt = inline(messageOf(error));
    }
  }
}

async function explain({ server, documents }: Context, { agentId }: Agent): Promise<void> {
  const explanation = await server.request("agent/explain", { agentId });
  await documents.show(`State of ${agentId}`, explanationText(explanation));
}

/** The agent's prompt, or its lack of one, provided that this is what the person saw. */
function promptSeen({ prompt }: Snapshot, { promptId }: Target): Snapshot["prompt"] {
  if ((prompt?.id ?? null) !== promptId) throw new Stale(promptId ? "prompt" : "newPrompt");
  return prompt;
}
