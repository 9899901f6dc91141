import * as vscode from "vscode";
import type { Agents } from "./agents";
import { announce, announceRecovery, noticeKey } from "./announcements";
import type { Action } from "./protocol";
import type { Agent } from "./agentList";
import type { Server } from "./server/server";
import { settings } from "./settings";
import type { Terminals } from "./terminal/terminals";
import { inline } from "./text";
import { type Button, lastingToast, toast } from "./toasts";
import { isInTrouble, Troubles } from "./troubles";

// Changes are batched briefly, and for longer after a notification, so a burst raises only a few.
const GATHER_MS = 500;
const PAUSE_AFTER_MS = 3000;
const SHOW_LOG: Button = ["Show Log", "unstuck.showLog"];

/** Raises the notifications. */
export class Notices implements vscode.Disposable {
  private announced = new Set<string | undefined>();
  private readonly troubles = new Troubles();
  private closeOutage: (() => void) | undefined;
  private quietUntil = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly server: Server,
    private readonly agents: Agents,
    private readonly terminals: Terminals,
  ) {
    agents.onDidList(({ isTakeover }) => {
      if (isTakeover) return;
      // Of what happened before this window connected, announce only the pending prompts.
      this.announced = new Set(
        agents.all.filter((each) => each.attention !== "prompt").map(noticeKey),
      );
    });
    agents.onDidChange(() => this.gather());
    server.on("agent/action", (action) => this.onAction(action));
    server.onDidChangeStatus(() => this.onServerStatus());
    server.onDidFindOutdated(({ version, keeperPid }) => {
      const older = `The running Unstuck server, ${inline(version)}, is older than the installed one.`;
      const [advice, title] = keeperPid
        ? ["A reload keeps its agents running.", "Reload Server"]
        : ["It can't hand its agents over, so they must be stopped.", "Stop and Resume"];
      toast("information", `${older} ${advice}`, [title, "unstuck.reloadServer"]);
    });
    server.onDidReplace((cause) => {
      const message = `The Unstuck server was lost, with its agents, and has restarted. Cause: `;
      toast("warning", message + inline(cause), SHOW_LOG, [
        "Bring Back Agents",
        "unstuck.resumeAgents",
      ]);
    });
  }

  dispose(): void {
    clearTimeout(this.timer);
  }

  private gather(): void {
    const recovered = this.troubles.settle(this.agents.all);
    if (recovered.length > 0) toast(...announceRecovery(recovered));
    // A pending prompt is announced once, even if automation handles it for a while in between.
    const current = this.agents.all.flatMap((agent) => [
      noticeKey(agent),
      noticeKey({ ...agent, attention: "prompt" }),
    ]);
    this.announced = new Set(current.filter((key) => this.announced.has(key)));
    if (this.unannounced().length === 0) return;
    const wait = Math.max(GATHER_MS, this.quietUntil - Date.now());
    this.timer ??= setTimeout(() => this.flush(), wait);
  }

  private flush(): void {
    this.timer = undefined;
    const pending = this.unannounced();
    for (const agent of pending) this.announced.add(noticeKey(agent));
    const wanted = pending.filter((agent) => this.isWanted(agent));
    for (const [severity, ...content] of announce(wanted)) {
      if (severity !== "error") toast(severity, ...content);
      else this.troubles.add(wanted.filter(isInTrouble), lastingToast(...content));
      this.quietUntil = Date.now() + PAUSE_AFTER_MS;
    }
  }

  private unannounced(): Agent[] {
    return this.agents.all.filter(
      (agent) => agent.attention && !this.announced.has(noticeKey(agent)),
    );
  }

  private isWanted(agent: Agent): boolean {
    if (agent.attention === "done" && !settings().announceFinishedTurns) return false;
    const isInView = this.terminals.hasFocus(agent) && !agent.prompt?.offScreen;
    return this.concernsThisWindow(agent) && !isInView;
  }

  /** Every window sees every agent. Those from elsewhere are announced where the person is. */
  private concernsThisWindow(agent: Agent): boolean {
    return this.agents.isOurs(agent) || vscode.window.state.focused;
  }

  private onAction({ action, agentId, reason }: Action): void {
    const agent = this.agents.get(agentId);
    if (action !== "learn" || !agent || !this.concernsThisWindow(agent)) return;
    const message = `${agent.name}: ${reason}`;
    toast("information", inline(message), ["Manage", "unstuck.manageLearned"]);
  }

  private onServerStatus(): void {
    const { status } = this.server;
    if (status.kind !== "failed" && status.kind !== "running") return;
    if (this.closeOutage && status.kind === "running") {
      toast("information", "The Unstuck server is running.");
    }
    this.closeOutage?.();
    this.closeOutage = undefined;
    if (status.kind !== "failed") return;
    // In a remote window, settings that name a program are only on the remote tab.
    const open = `workbench.action.${vscode.env.remoteName ? "openRemoteSettings" : "openSettings"}`;
    this.closeOutage = lastingToast(
      inline(status.reason, 600),
      status.isTooOld
        ? ["Reload Server", "unstuck.reloadServer"]
        : ["Try Again", "unstuck.connect"],
      ["Settings", open, { query: "@ext:unstuck.unstuck" }],
      SHOW_LOG,
    );
  }
}
