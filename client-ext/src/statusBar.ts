import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { Agents } from "./agents";
import type { HealthStatus } from "./protocol";
import { type Agent, ARMING_MS, promptKey, keepSelection, targetOf } from "./agentList";
import type { Server, Status } from "./server/server";
import { inline, shortName, visible } from "./text";
import { ASKS, offersApproval, subjectOf, timeLeft } from "./wording";

const COUNTDOWN_TICK_MS = 250;
const WARNING = new vscode.ThemeColor("statusBarItem.warningBackground");
const ERROR = new vscode.ThemeColor("statusBarItem.errorBackground");

const HEALTH_LOOKS: Record<HealthStatus, [icon: string, background?: vscode.ThemeColor]> = {
  healthy: ["pass"],
  degraded: ["warning", WARNING],
  self_healing: ["sync~spin", WARNING],
  unhealthy: ["error", ERROR],
};

interface Look {
  text: string;
  tooltip: string;
  command?: vscode.Command;
  background?: vscode.ThemeColor;
}

/**
 * The status line, the countdown, Approve and Deny, in that order at the right end of the bar.
 *
 * There the two buttons keep their place while the text to their left changes. They stay with one
 * prompt until it has gone, and ignore clicks for a moment after taking up the next.
 */
export class StatusBar implements vscode.Disposable {
  private readonly line = createItem("status", "Unstuck Status", 4);
  private readonly countdown = createItem("countdown", "Unstuck Countdown", 3);
  private readonly approve = createItem("approve", "Unstuck Approve", 2);
  private readonly deny = createItem("deny", "Unstuck Deny", 1);
  private prompting: Agent | undefined;
  private counting: Agent | undefined;
  private armedAt = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly server: Server,
    private readonly agents: Agents,
  ) {
    agents.onDidChange(() => this.render());
    this.render();
  }

  dispose(): void {
    clearTimeout(this.timer);
    for (const item of [this.line, this.countdown, this.approve, this.deny]) item.dispose();
  }

  private render(): void {
    const now = Date.now();
    const all = this.agents.all;
    const prompted = all.filter((agent) => agent.prompt);
    const prompting = keepSelection(this.prompting, prompted);
    if (prompting && (!this.prompting || promptKey(prompting) !== promptKey(this.prompting))) {
      this.armedAt = now + ARMING_MS;
    }
    this.prompting = prompting;
    const inCountdown = prompted.filter((agent) => agent.approval.phase === "countdown");
    this.counting = keepSelection(this.counting, inCountdown);

    const featured = prompting?.attention === all[0]?.attention ? prompting : all[0];
    const isArmed = now >= this.armedAt;
    draw(this.line, featured ? agentLook(featured, all) : serverLook(this.server.status));
    draw(this.countdown, this.counting && countdownLook(this.counting, now));
    draw(this.approve, prompting && approveLook(prompting), isArmed);
    draw(this.deny, prompting && denyLook(prompting), isArmed);

    clearTimeout(this.timer);
    if (this.counting || !isArmed) {
      const wait = this.counting ? COUNTDOWN_TICK_MS : this.armedAt - now;
      this.timer = setTimeout(() => this.render(), wait);
    }
  }
}

function agentLook(agent: Agent, all: Agent[]): Look {
  const [icon, background] = HEALTH_LOOKS[agent.health.status];
  const paused = agent.approval.paused ? "$(debug-pause) " : "";
  const others = all.length > 1 ? ` +${all.length - 1}` : "";
  return {
    text: `${paused}$(${icon}) ${shortName(agent.name)} ${inline(agent.statusLine, 80)}${others}`,
    tooltip: visible(all.map((each) => `${each.name} ${each.statusLine}`).join("\n")),
    command: command("show", agent),
    background,
  };
}

function serverLook(status: Status): Look {
  switch (status.kind) {
    case "off":
    case "running":
      return { text: "$(hubot) Unstuck", tooltip: "Start an agent", command: command("start") };
    case "starting":
      return { text: "$(sync~spin) Unstuck", tooltip: "Starting", command: command("showLog") };
    case "restarting":
      return {
        text: "$(sync~spin) Unstuck: restarting the server",
        tooltip: visible(`The server was lost: ${status.reason}`),
        command: command("showLog"),
        background: WARNING,
      };
    case "failed":
      return {
        text: "$(error) Unstuck: no server",
        tooltip: visible(`${status.reason}\nClick to try again.`),
        command: command("connect"),
        background: ERROR,
      };
  }
}

function countdownLook(agent: Agent, now: number): Look {
  const left = timeLeft(agent.approval.deadline ?? now, now);
  return {
    text: `$(watch) Approving ${shortName(agent.name)} in ${left} · Cancel`,
    tooltip: `Cancel the countdown, and leave the answer to you.\n\n${request(agent)}`,
    command: command("cancelCountdown", agent),
    background: WARNING,
  };
}

function approveLook(agent: Agent): Look {
  const { prompt } = agent;
  const what = `${shortName(agent.name)}: ${prompt ? inline(subjectOf(prompt), 30) : ""}`;
  if (!prompt || !offersApproval(prompt)) {
    const tooltip = `Answer in the terminal.\n\n${request(agent)}`;
    return { text: `$(comment) Answer ${what}`, tooltip, command: command("show", agent) };
  }
  return {
    text: `$(${prompt.guarded ? "shield" : "check"}) Approve ${what}`,
    tooltip: `Approve once.\n\n${request(agent)}`,
    command: command("approve", agent),
  };
}

function denyLook(agent: Agent): Look {
  return {
    text: `$(close) Deny ${shortName(agent.name)}`,
    tooltip: `Deny.\n\n${request(agent)}`,
    command: command("deny", agent),
  };
}

function request({ name, prompt }: Agent): string {
  if (!prompt) return "";
  const hold = prompt.hold ? `\n\nHeld: ${prompt.hold}` : "";
  return visible(`${name} ${ASKS[prompt.kind]}:\n${subjectOf(prompt)}${hold}`);
}

function command(name: string, agent?: Agent): vscode.Command {
  return { title: name, command: `unstuck.${name}`, arguments: agent && [targetOf(agent)] };
}

function createItem(id: string, name: string, fromRight: number): vscode.StatusBarItem {
  // The lowest priorities lie furthest right.
  const item = vscode.window.createStatusBarItem(
    id,
    vscode.StatusBarAlignment.Right,
    fromRight - 100_000,
  );
  item.name = name;
  return item;
}

function draw(item: vscode.StatusBarItem, look: Look | undefined, isArmed = true): void {
  if (!look) {
    item.hide();
    return;
  }
  item.text = look.text;
  item.tooltip = look.tooltip;
  item.backgroundColor = look.background;
  item.color = isArmed ? undefined : new vscode.ThemeColor("disabledForeground");
  // Setting a command drops the arguments of the last one, and with them a click on its way here.
  const wanted = isArmed ? look.command : undefined;
  if (!isDeepStrictEqual(item.command, wanted)) item.command = wanted;
  item.show();
}
