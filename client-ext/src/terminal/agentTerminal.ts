import * as vscode from "vscode";
import { errorCodes, type SpawnParams } from "../protocol";
import type { Agent } from "../agentList";
import type { Server } from "../server/server";
import { hasCode, isReply, showFailure } from "../failures";
import { withProgress } from "../progress";
import { inline } from "../text";
import { offerUnsent } from "../unsent";
import { FocusReports } from "./focusReports";
import { FORCE_COMMAND, FORCE_MARKER } from "./forceKey";
import { KeyQueue } from "./keyQueue";
import { type Size, TabSize } from "./tabSize";

// An agent that was killed leaves the mouse captured, and then its text can't be selected.
const RELEASE_MOUSE = "\x1b[?1000;1002;1003l";

/** Joins a terminal tab to an agent's PTY in the server. Closing the tab only detaches. */
export class AgentTerminal implements vscode.Pseudoterminal {
  agentId: string | undefined;

  private attached: Promise<void> = Promise.resolve();
  /** As it was when the tab last followed it, and so as the person who types sees it. */
  private shown: Agent | undefined;
  private isOrphan = false;
  private readonly keys = new KeyQueue((data) => this.send(data));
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

  get isSpawning(): boolean {
    return this.spawns && this.agentId === undefined && !this.isOrphan;
  }

  get hasFocus(): boolean {
    return this.focus.hasFocus && vscode.window.state.focused;
  }

  /** The terminal has the keyboard whenever this window has. */
  get holdsKeyboard(): boolean {
    return this.focus.hasFocus;
  }

  open(dimensions: vscode.TerminalDimensions | undefined): void {
    this.size.opened(dimensions);
    this.attached = this.attach().then(
      () => {
        this.isAttached = true;
        this.keys.open();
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
    if (!this.isAttached) this.giveBackKeys("its tab has closed");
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
    if (data) this.keys.add(data);
    if (hadFocus === this.focus.hasFocus) return;
    if (this.isOrphan && !this.holdsKeyboard) this.end();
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
  describe(agent: Agent): void {
    const { name, exitCode } = agent;
    if (name !== this.shown?.name) this.renamed.fire(inline(name, 60));
    if (exitCode !== null && (this.shown?.exitCode ?? null) === null) {
      this.note(`Exited with status ${exitCode}. Restart the agent, or close this tab.`);
    }
    this.shown = agent;
  }

  /** The server has gone. The tab stays, and keeps what is typed for the next one. */
  pause(): void {
    this.isAttached = false;
    this.keys.pause();
  }

  /** The next server has taken the agent over. Keys go on only to what they were typed at. */
  async rejoin(agentId: string): Promise<void> {
    await this.repaint(agentId, this.size.measured);
    const now = await this.server.request("agent/snapshot", { agentId });
    const { pid, prompt } = this.shown ?? now;
    if (now.pid !== pid || now.prompt?.id !== prompt?.id) {
      this.giveBackKeys("what it asks has changed meanwhile");
    } else if (this.keys.isInDoubt || (prompt && this.keys.isSending)) {
      this.giveBackKeys("the server was lost, and only the first key may have arrived");
    }
    this.isAttached = true;
    this.keys.open();
    this.changed.fire();
  }

  /**
   * The agent has gone with its server. A tab that has the keyboard stays until that has moved,
   * since VS Code would give it to the open file, along with the rest of what is being typed.
   */
  orphan(): void {
    if (!this.holdsKeyboard) {
      this.end();
      return;
    }
    this.pause();
    this.agentId = undefined;
    this.isOrphan = true;
    this.note("The agent has ended with its server. This tab closes when you leave it.");
  }

  /** Closes the tab, and sends nothing more: the next server may give this id to another agent. */
  end(): void {
    if (!this.isAttached) this.giveBackKeys("it has ended");
    this.keys.withdraw();
    this.pause();
    this.agentId = undefined;
    this.closed.fire();
  }

  private note(text: string): void {
    this.write(`${RELEASE_MOUSE}\r\n\x1b[0;2m${text}\x1b[0m\r\n`);
  }

  private giveBackKeys(why: string): void {
    const text = this.keys.withdraw();
    const name = inline(this.shown?.name ?? "the agent", 60);
    if (text !== undefined) offerUnsent(`Your last keys did not reach ${name}: ${why}.`, text);
  }

  private async send(data: string): Promise<boolean> {
    try {
      await this.server
        .request("agent/input", { agentId: this.agentId ?? "", data })
        .catch(unlessGone);
    } catch (error) {
      if (!isReply(error)) return false;
      showFailure(error);
    }
    return true;
  }

  private async attach(): Promise<void> {
    if (typeof this.source !== "string") {
      const spawn = { ...this.source, ...this.size.best, attach: true };
      const request = () => this.server.request("agent/spawn", spawn);
      const { agentId, folderNotice } = await (spawn.worktree
        ? withProgress(this.server, `Preparing ${spawn.worktree}`, request)
        : request());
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
        if (this.isAttached && isReply(error)) showFailure(error);
      });
  }
}

function unlessGone(error: unknown): void {
  if (!hasCode(error, errorCodes.agentExited, errorCodes.unknownAgent)) throw error;
}
