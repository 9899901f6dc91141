/** The commands that act on the server as a whole. */

import * as vscode from "vscode";
import type { LearnedEntry } from "../protocol";
import { auditLogText } from "../reports";
import { isBlocked } from "../agentList";
import { inline } from "../text";
import { toast } from "../toasts";
import { counted } from "../wording";
import { confirm } from "./checks";
import type { Context } from "./context";
import { resumeAgents } from "./resuming";
import { chooseAgent } from "./start";

type Command = (context: Context) => unknown;

export const SERVER_COMMANDS: Record<string, Command> = {
  start,
  nextBlocked,
  reloadServer,
  restartServer,
  connect: ({ server }) => server.start(),
  pause: onceRunning(({ server }) => server.request("server/pause", { paused: true })),
  unpause: onceRunning(({ server }) => server.request("server/pause", { paused: false })),
  showReport,
  showAuditLog: onceRunning(showAuditLog),
  manageLearned: onceRunning(manageLearned),
  resumeAgents: onceRunning(resumeAgents),
};

function onceRunning(command: Command): Command {
  return async (context) => (await context.server.start()) && command(context);
}

async function start(context: Context): Promise<void> {
  const options = await chooseAgent(context);
  if (options) vscode.window.createTerminal(options);
}

function nextBlocked({ agents, terminals }: Context): void {
  const blocked = agents.all.filter(isBlocked);
  const current = blocked.findIndex((agent) => agent === terminals.activeAgent);
  const next = blocked[(current + 1) % blocked.length];
  if (next) terminals.show(next);
  else toast("information", "No agent is blocked.");
}

async function reloadServer(context: Context): Promise<void> {
  const { server } = context;
  if (!server.info || server.info.keeperPid) return server.reload();
  const detail =
    "This server can't hand its agents over. They end in the middle of their work" +
    (server.info.shared ? ", and come back in their own conversations." : ".");
  const agreed = await confirm("Stop the Unstuck server?", detail, "Stop and Resume");
  if (agreed && (await server.restart())) await resumeAgents(context);
}

async function restartServer({ server, agents }: Context): Promise<void> {
  const running = agents.all.filter((agent) => agent.exitCode === null).length;
  const which = server.info ? counted(running, "running agent") : "any agents that it has";
  const isHarmless = server.info && running === 0;
  const detail = `That ends ${which}, whichever window or terminal started them.`;
  if (isHarmless || (await confirm("Restart the Unstuck server?", detail, "Restart"))) {
    await server.restart();
  }
}

async function showReport({ server, documents }: Context): Promise<void> {
  documents.showPage("Report", await server.report());
}

async function showAuditLog({ server, documents }: Context): Promise<void> {
  const { actions } = await server.request("agent/history", {});
  await documents.show("Audit Log", auditLogText(actions));
}

async function manageLearned({ server }: Context): Promise<void> {
  const { entries } = await server.request("learned/list", {});
  if (entries.length === 0) {
    toast("information", "Unstuck has learned no prompt, and you have allowed no command.");
    return;
  }
  const picked = await vscode.window.showQuickPick(entries.map(learnedItem), {
    title: "Manage Learned Prompts",
    placeHolder: "Tick what Unstuck should forget",
    canPickMany: true,
    matchOnDescription: true,
  });
  for (const { id } of picked ?? []) await server.request("learned/forget", { id });
}

function learnedItem({ id, kind, text, keys, scope }: LearnedEntry) {
  const what = kind === "prompt" ? `answered with ${JSON.stringify(keys)} for` : "allowed in";
  return { id, label: inline(text), description: inline(`${what} ${scope}`) };
}
