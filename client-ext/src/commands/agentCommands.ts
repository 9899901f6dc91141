/** The commands that act on one agent. */

import * as vscode from "vscode";
import type { Offer, Snapshot } from "../protocol";
import { type Agent, offerOf, type Target } from "../agentList";
import { explanationText } from "../reports";
import { inline, shortName } from "../text";
import { requestOf } from "../wording";
import { answerQuestion, approve, deny } from "./answering";
import { redo, removeAgent, reviewChanges, undo, undoLast } from "./changes";
import { CANCELLED, confirm, requireAgent, Stale } from "./checks";
import type { Context } from "./context";
import { pickMode } from "./modes";
import { acceptOffer } from "./offers";
import { editQueue } from "./queue";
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
const ANSWERS = { answersPrompt: true } as const;

/** A command that has an offer's id also serves that offer's button. */
export const AGENT_COMMANDS: Record<string, AgentCommand> = {
  approve: {
    ...offered("approve", "Approve", "No agent asks for approval."),
    run: approve,
    ...ANSWERS,
  },
  deny: { title: "Deny", offers: ASKING, run: deny, ...ANSWERS },
  answer: { title: "Answer", offers: ASKING, run: answerQuestion, ...ANSWERS },
  showChange: { title: "Open Diff", offers: ASKING, run: showChange },
  showPlan: { title: "Open Plan", offers: ASKING, run: showPlan },
  allowHere: {
    ...offered("allowHere", "Always Allow Here", "No held command can be allowed."),
    run: allowHere,
    ...ANSWERS,
  },
  cancelCountdown: {
    ...offered("cancelCountdown", "Cancel Countdown", "No countdown is running."),
    run: ({ server }, _, { agentId, promptId }) =>
      server.request("agent/cancelCountdown", { agentId, promptId }),
    ...ANSWERS,
  },
  forceApprove: { title: "Force Approve", offers: RUNNING, run: forceApprove },
  setMode: offered("setMode", "Set Mode", RUNNING[1], setMode),
  send: offered("send", "Send Message", RUNNING[1]),
  queueTask: offered("queueTask", "Queue Task", RUNNING[1]),
  editQueue: {
    title: "Edit Queue",
    offers: [({ queue }) => !!queue, "No task is queued."],
    run: editQueue,
  },
  resumeQueue: offered("resumeQueue", "Resume Queue", "No queue has stopped."),
  show: {
    title: "Show Terminal",
    offers: ANY,
    run: ({ terminals }, agent) => terminals.show(agent),
  },
  showCard: {
    title: "Show Card",
    offers: ANY,
    run: ({ cards }, _, target) => cards.reveal(target),
  },
  explain: { title: "Explain State", offers: ANY, run: explain },
  recover: offered("recover", "Carry Out Recommendation", "Nothing is recommended for any agent."),
  reviewChanges: { title: "Review Changes", offers: ANY, run: reviewChanges },
  undo: { title: "Undo Tasks", offers: ANY, run: undo },
  undoLast: { title: "Undo Last Task", offers: ANY, run: undoLast },
  redo: { title: "Redo Undone Task", offers: ANY, run: redo },
  interrupt: offered("interrupt", "Interrupt", "No agent is at work."),
  markSeen: offered("markSeen", "Mark as Seen", "There is nothing to mark."),
  land: offered("land", "Land", "No agent is at rest in a worktree of its own."),
  discard: offered("discard", "Discard", "No agent has a worktree of its own."),
  restart: offered("restart", "Restart", ANY[1]),
  handover: offered("handover", "Hand Over", ANY[1]),
  kill: offered("kill", "Kill", RUNNING[1]),
  remove: offered("remove", "Remove", "No agent has exited.", removeAgent),
};

/** What a button runs. An offer that the extension has never heard of is sent as it is. */
export function commandFor({ id, label, method, row }: Offer): AgentCommand {
  const answersAs = row === "options" && (method === "agent/answer" ? "answer" : "approve");
  return AGENT_COMMANDS[answersAs || id] ?? offered(id, label, "");
}

function offered(id: string, title: string, otherwise: string, run?: AgentCommand["run"]) {
  const offers: Choice = [(agent) => !!offerOf(agent, id), otherwise];
  const accept: AgentCommand["run"] = (context, agent, target) => {
    const offer = offerOf(agent, id);
    // A button that says "Remind" must not restart.
    if (!offer || offer.brief !== (target.offer ?? offer).brief) throw new Stale("offer");
    return run ? run(context, agent, target) : acceptOffer(context, agent, target, offer, title);
  };
  return { title, offers, run: accept };
}

async function allowHere(context: Context, agent: Agent, target: Target) {
  const prompt = promptSeen(agent, target);
  if (!prompt) throw new Stale("prompt");
  const question = `Always allow this in ${agent.project.repository}?`;
  const detail =
    `${requestOf(prompt)}\n\nThe guard holds it: ${prompt.hold ?? ""}\n\n` +
    `${agent.name} runs it now. ${offerOf(agent, "allowHere")?.caution ?? ""} ` +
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

async function setMode(context: Context, agent: Agent, target: Target): Promise<void> {
  const picked = await pickMode(
    context.server,
    `Set Mode: ${inline(agent.name, 60)}`,
    agent.approval.mode,
  );
  if (!picked) return;
  const { agentId } = requireAgent(context, target);
  await context.server.request("agent/configure", { agentId, ...picked });
}

async function explain({ server, documents }: Context, { agentId, name }: Agent): Promise<void> {
  const explanation = await server.request("agent/explain", { agentId });
  await documents.show(`State of ${inline(name, 60)}`, explanationText(explanation));
}

/** The agent's prompt, or its lack of one, provided that this is what the person saw. */
function promptSeen({ prompt }: Snapshot, { promptId }: Target): Snapshot["prompt"] {
  if ((prompt?.id ?? null) !== promptId) throw new Stale(promptId ? "prompt" : "newPrompt");
  return prompt;
}
