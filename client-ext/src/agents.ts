import * as vscode from "vscode";
import type { Snapshot } from "./protocol";
import { type Agent, arrange, type Target } from "./agentList";
import type { Server } from "./server/server";

/** The server's agents, as it last described them. Empty while there is no server. */
export class Agents {
  /** This window's come first, and then those that most need attention. */
  all: Agent[] = [];
  /** Marks the agents that this workspace started, so that it finds them again after a reload. */
  readonly origin = workspaceLabel();

  private readonly inSpawnOrder = new Map<string, Agent>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly listed = new vscode.EventEmitter<void>();
  private readonly added = new vscode.EventEmitter<Snapshot>();
  readonly onDidAdd = this.added.event;
  readonly onDidChange = this.changed.event;
  /** Fires once for each connection, when the agents that were there already are known. */
  readonly onDidList = this.listed.event;

  constructor(private readonly server: Server) {
    server.onDidConnect((snapshots) => {
      for (const snapshot of snapshots) this.store(snapshot);
      this.all = this.arranged();
      this.listed.fire();
      this.changed.fire();
    });
    server.onDidChangeStatus(() => {
      if (!server.info) this.inSpawnOrder.clear();
      this.publish();
    });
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
    return agent?.connection === target.connection ? agent : undefined;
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
    this.inSpawnOrder.set(snapshot.agentId, { ...snapshot, connection: this.server.connections });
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
