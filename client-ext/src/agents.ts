import * as vscode from "vscode";
import type { Snapshot } from "./protocol";
import { type Agent, arrange, type Target } from "./agentList";
import type { Server } from "./server/server";

/** The server's agents, as it last described them. They stay until the next server has told its own. */
export class Agents {
  /** This window's come first, and then those that most need attention. */
  all: Agent[] = [];
  /** Marks the agents that this workspace started, so that it finds them again after a reload. */
  readonly origin = workspaceLabel();

  private readonly inSpawnOrder = new Map<string, Agent>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly listed = new vscode.EventEmitter<{ isTakeover: boolean }>();
  private readonly added = new vscode.EventEmitter<Snapshot>();
  readonly onDidAdd = this.added.event;
  readonly onDidChange = this.changed.event;
  /** Fires once for each connection, when the agents that were there already are known. */
  readonly onDidList = this.listed.event;

  constructor(private readonly server: Server) {
    server.onDidConnect(({ snapshots, isTakeover }) => {
      this.inSpawnOrder.clear();
      for (const snapshot of snapshots) this.store(snapshot);
      this.all = this.arranged();
      this.listed.fire({ isTakeover });
      this.changed.fire();
    });
    server.onDidChangeStatus(() => this.publish());
    server.on("agent/stateChanged", ({ snapshot }) => {
      const isNew = !this.inSpawnOrder.has(snapshot.agentId);
      this.store(snapshot);
      this.publish();
      if (isNew) this.added.fire(snapshot);
    });
    server.on("agent/removed", ({ agentId }) => {
      this.inSpawnOrder.delete(agentId);
      this.publish();
    });
  }

  get(agentId: string | undefined): Agent | undefined {
    return this.all.find((agent) => agent.agentId === agentId);
  }

  /** Undefined if the agent or the server that the button was drawn for has gone. */
  find(target: Target): Agent | undefined {
    const agent = this.get(target.agentId);
    return agent?.generation === target.generation ? agent : undefined;
  }

  isOurs(agent: Snapshot): boolean {
    return agent.origin === this.origin;
  }

  /** This window started it, or it works in one of this window's folders. */
  isHere({ origin, cwd }: Pick<Snapshot, "origin" | "cwd">): boolean {
    const folders = vscode.workspace.workspaceFolders ?? [];
    return (
      origin === this.origin || folders.some(({ uri }) => `${cwd}/`.startsWith(`${uri.fsPath}/`))
    );
  }

  private store(snapshot: Snapshot): void {
    this.inSpawnOrder.set(snapshot.agentId, { ...snapshot, generation: this.server.generation });
  }

  private publish(): void {
    this.all = this.arranged();
    this.changed.fire();
  }

  private arranged(): Agent[] {
    return arrange([...this.inSpawnOrder.values()], (agent) => this.isHere(agent));
  }
}

function workspaceLabel(): string {
  const { workspaceFile, workspaceFolders } = vscode.workspace;
  return `vscode:${(workspaceFile ?? workspaceFolders?.[0]?.uri)?.path ?? ""}`;
}
