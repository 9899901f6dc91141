import * as vscode from "vscode";
import type { Agents } from "./agents";
import type { Resumable, Snapshot } from "./protocol";
import type { Server } from "./server/server";

/** The agents of a server that ended, which can be brought back. */
export class Resumables {
  /** This window's come first. */
  all: Resumable[] = [];

  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly server: Server,
    private readonly agents: Agents,
  ) {
    server.onDidChangeStatus(() => void this.load());
  }

  /** Whether this agent is one of them, just brought back by some window or terminal. */
  includes({ name, origin, cwd }: Snapshot): boolean {
    return this.all.some(
      (each) => each.name === name && each.origin === origin && each.cwd === cwd,
    );
  }

  private async load(): Promise<void> {
    const none = { agents: [] };
    // The request fails while there is no server.
    const { agents } = await this.server.request("agent/resumable", {}).catch(() => none);
    const isHere = (each: Resumable) => Number(this.agents.isHere(each));
    this.all = agents.sort((a, b) => isHere(b) - isHere(a));
    this.changed.fire();
  }
}
