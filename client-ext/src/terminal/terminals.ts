import * as vscode from "vscode";
import type { Agents } from "../agents";
import type { SpawnParams } from "../protocol";
import { type Agent, targetOf } from "../agentList";
import type { Resumables } from "../resumables";
import type { Server } from "../server/server";
import { inline } from "../text";
import { toast } from "../toasts";
import { AgentTerminal } from "./agentTerminal";
import { capabilities } from "./capabilities";

/** The terminal tabs of this window's agents. */
export class Terminals implements vscode.Disposable {
  private readonly ptys = new Set<AgentTerminal>();
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly agents: Agents,
    resumables: Resumables,
    private readonly editorSocket: string | undefined,
  ) {
    server.on("agent/output", ({ agentId, data }) => this.ptyOf(agentId)?.write(data));
    server.on("agent/removed", ({ agentId }) => {
      if (server.info?.stopping) this.ptyOf(agentId)?.orphan();
      else this.ptyOf(agentId)?.end();
    });
    server.onDidChangeStatus(() => {
      if (!server.info) for (const pty of this.ptys) pty.pause();
    });
    agents.onDidList(({ isTakeover }) => {
      for (const pty of this.ptys) this.carryOver(pty, isTakeover);
      if (!isTakeover) this.restore(agents.all.map(({ agentId }) => agentId));
    });
    agents.onDidAdd((agent) => {
      // A new agent may have an old one's name, and its tab is open already.
      const isSpawning = [...this.ptys].some((pty) => pty.isSpawning);
      if (!isSpawning && resumables.includes(agent)) this.restore([agent.agentId]);
    });
    agents.onDidChange(() => this.refresh());
    this.listeners = vscode.Disposable.from(
      vscode.window.onDidChangeActiveTerminal(() => this.updateKeyContext()),
      vscode.window.onDidChangeWindowState(() => this.refresh()),
      vscode.window.onDidOpenTerminal((terminal) => {
        // VS Code leaves the terminal of an extension's profile hidden.
        if (ptyIn(terminal)?.spawns) terminal.show();
      }),
      vscode.window.onDidCloseTerminal((terminal) => this.onClosed(terminal)),
    );
  }

  /** The agent whose terminal was used last. */
  get activeAgent(): Agent | undefined {
    return this.agents.get(ptyIn(vscode.window.activeTerminal)?.agentId);
  }

  hasFocus(agent: Agent): boolean {
    return this.ptyOf(agent.agentId)?.hasFocus ?? false;
  }

  /** A terminal that spawns its agent as it opens, so that the agent starts at the right size. */
  optionsToSpawn(params: SpawnParams): vscode.ExtensionTerminalOptions {
    const spawn = { ...params, ...capabilities(this.editorSocket), origin: this.agents.origin };
    return this.options(params.name ?? "Agent", spawn);
  }

  show(agent: Agent): void {
    this.tabOf(agent).show();
  }

  /** Opens a tab for each of these that runs and is this workspace's, and reveals the most urgent. */
  restore(agentIds: string[]): void {
    const ours = this.agents.all.filter(
      (agent) =>
        agentIds.includes(agent.agentId) && this.agents.isOurs(agent) && agent.exitCode === null,
    );
    const [first] = ours.map((agent) => this.tabOf(agent));
    // Revealing a tab hides the one that is being typed in.
    if (![...this.ptys].some((pty) => pty.holdsKeyboard)) first?.show(true);
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private carryOver(pty: AgentTerminal, isTakeover: boolean): void {
    const { agentId } = pty;
    if (agentId === undefined) return;
    if (!isTakeover || !this.agents.get(agentId)) pty.orphan();
    // If this server is lost as well, the next one is joined in the same way.
    else pty.rejoin(agentId).catch(() => undefined);
  }

  private tabOf({ agentId, name }: Agent): vscode.Terminal {
    return (
      vscode.window.terminals.find((terminal) => ptyIn(terminal)?.agentId === agentId) ??
      vscode.window.createTerminal(this.options(name, agentId))
    );
  }

  private options(name: string, source: string | SpawnParams): vscode.ExtensionTerminalOptions {
    const pty = new AgentTerminal(this.server, source);
    pty.onDidChange(() => this.refresh());
    this.ptys.add(pty);
    // Unless it is transient, VS Code puts a plain shell in its place after a reload.
    const iconPath = new vscode.ThemeIcon("hubot");
    return { name: inline(name, 60), pty, iconPath, isTransient: true };
  }

  private ptyOf(agentId: string): AgentTerminal | undefined {
    return [...this.ptys].find((pty) => pty.agentId === agentId);
  }

  private refresh(): void {
    for (const pty of this.ptys) {
      const agent = pty.isAttached && this.agents.get(pty.agentId);
      if (!agent) continue;
      pty.describe(agent);
      if (agent.attention === "done" && pty.hasFocus) this.markSeen(agent);
    }
  }

  private updateKeyContext(): void {
    const isOurs = ptyIn(vscode.window.activeTerminal) !== undefined;
    void vscode.commands.executeCommand("setContext", "unstuck.agentTerminalActive", isOurs);
  }

  private onClosed(terminal: vscode.Terminal): void {
    const pty = ptyIn(terminal);
    if (!pty) return;
    this.ptys.delete(pty);
    const agent = this.agents.get(pty.agentId);
    if (!agent || terminal.exitStatus?.reason !== vscode.TerminalExitReason.User) return;
    if (agent.exitCode !== null) {
      void vscode.commands.executeCommand("unstuck.remove", targetOf(agent));
      return;
    }
    toast(
      "information",
      `${inline(agent.name)} keeps running without its terminal.`,
      ["Show", "unstuck.show", targetOf(agent)],
      ["Kill", "unstuck.kill", targetOf(agent)],
    );
  }

  /** Ignores failure, since another window may have sent the same request first. */
  private markSeen({ agentId }: Agent): void {
    this.server.request("agent/markSeen", { agentId, answerOnly: true }).catch(() => undefined);
  }
}

function ptyIn(terminal: vscode.Terminal | undefined): AgentTerminal | undefined {
  const options = terminal?.creationOptions;
  return options && "pty" in options && options.pty instanceof AgentTerminal
    ? options.pty
    : undefined;
}
