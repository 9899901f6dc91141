import * as vscode from "vscode";
import { errorCodes, type SpawnParams } from "../protocol";
import type { Agent } from "../agentList";
import type { Server } from "../server/server";
import { hasCode, showFailure } from "../failures";
import { inline } from "../text";
import { FocusReports } from "./focusReports";
import { FORCE_COMMAND, FORCE_MARKER } from "./forceKey";
import { type Size, TabSize } from "./tabSize";

// An agent that was killed leaves the mouse captured, and then its text can't be selected.
const RELEASE_MOUSE = "\x1b[?1000;1002;1003l";

/** Joins a terminal tab to an agent's PTY in the server. Closing the tab only detaches. */
export class AgentTerminal implements vscode.Pseudoterminal {
  agentId: string | undefined;

  private attached: Promise<void> = Promise.resolve();
  private name = "";
  private hasExited = false;
  private readonly size = new TabSize();
  private readonly focus = new FocusReports();
  private readonly written = new vscode.EventEmitter<string>();
  private readonly renamed = new vscode.EventEmitter<string>();
  private readonly closed = new vscode.EventEmitter<void>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidWrite = this.written.event;
  readonly onDidChangeName = this.renamed.event;
  readonly onDidClose = this.closed.event;
  /** It has been attached, or has got or lost the keyboard. */
  readonly onDidChange = this.changed.event;
  isAttached = false;

  /** @param source The id of an agent that runs already, or what to spawn. */
  constructor(
    private readonly server: Server,
    private readonly source: string | SpawnParams,
  ) {
    if (typeof source === "string") this.agentId = source;
  }

  get spawns(): boolean {
    return typeof this.source !== "string";
  }

  get hasFocus(): boolean {
    return this.focus.hasFocus && vscode.window.state.focused;
  }

  open(dimensions: vscode.TerminalDimensions | undefined): void {
    this.size.opened(dimensions);
    this.attached = this.attach().then(
      () => {
        this.isAttached = true;
        this.written.fire(this.size.question);
        this.changed.fire();
      },
      (error: unknown) => {
        showFailure(error);
        this.end();
      },
    );
  }

  close(): void {
    this.whenAttached((agentId) => this.server.request("agent/detach", { agentId }));
  }

  handleInput(input: string): void {
    if (input === FORCE_MARKER) {
      void vscode.commands.executeCommand(FORCE_COMMAND, "activeTerminal");
      return;
    }
    const wasMeasured = this.size.measured !== undefined;
    const reply = this.size.replied(input);
    if (reply) {
      this.resize(reply.size, wasMeasured);
      return;
    }
    const hadFocus = this.focus.hasFocus;
    const data = this.focus.input(input);
    if (data) this.whenAttached((agentId) => this.server.request("agent/input", { agentId, data }));
    if (hadFocus === this.focus.hasFocus) return;
    this.written.fire(this.size.question);
    this.changed.fire();
  }

  setDimensions(dimensions: vscode.TerminalDimensions): void {
    const wasMeasured = this.size.measured !== undefined;
    this.resize(this.size.changed(dimensions), wasMeasured);
  }

  private resize(size: Size | undefined, wasMeasured: boolean): void {
    if (!size) return;
    // What was drawn before the tab had its size is garbled, and the agent may see no change.
    if (!wasMeasured && !this.spawns) this.whenAttached((agentId) => this.repaint(agentId, size));
    else this.whenAttached((agentId) => this.server.request("agent/resize", { agentId, ...size }));
  }

  write(data: string): void {
    this.written.fire(this.focus.output(data));
  }

  /** Follows the agent's name, and says so when it exits. */
  describe({ name, exitCode }: Agent): void {
    if (name !== this.name) this.renamed.fire(inline(name, 60));
    if (exitCode !== null && !this.hasExited) {
      const note = `Exited with status ${exitCode}. Restart the agent, or close this tab.`;
      this.write(`${RELEASE_MOUSE}\r\n\x1b[0;2m${note}\x1b[0m\r\n`);
    }
    this.name = name;
    this.hasExited = exitCode !== null;
  }

  /** Closes the tab, and sends nothing more: the next server may give this id to another agent. */
  end(): void {
    this.isAttached = false;
    this.agentId = undefined;
    this.closed.fire();
  }

  private async attach(): Promise<void> {
    if (typeof this.source !== "string") {
      const spawn = { ...this.source, ...this.size.best, attach: true };
      const { agentId, folderNotice } = await this.server.request("agent/spawn", spawn);
      this.agentId = agentId;
      if (folderNotice) vscode.window.setStatusBarMessage(inline(folderNotice), 10_000);
      return;
    }
    await this.repaint(this.source, this.size.measured);
  }

  private async repaint(agentId: string, size: Size | undefined): Promise<void> {
    if (size) await this.server.request("agent/resize", { agentId, ...size }).catch(unlessGone);
    this.write((await this.server.request("agent/attach", { agentId })).data);
  }

  private whenAttached(send: (agentId: string) => Promise<unknown>): void {
    this.attached
      .then(() => this.agentId && send(this.agentId))
      .catch(unlessGone)
      .catch((error: unknown) => {
        if (this.isAttached && this.server.info) showFailure(error);
      });
  }
}

function unlessGone(error: unknown): void {
  if (!hasCode(error, errorCodes.agentExited, errorCodes.unknownAgent)) throw error;
}
