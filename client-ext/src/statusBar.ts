import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { Agents } from "./agents";
import type { HealthStatus } from "./protocol";
import {
  type Agent,
  ARMING_MS,
  isBlocked,
  offerOf,
  promptKey,
  keepSelection,
  type Target,
  targetOf,
} from "./agentList";
import type { Server, Status } from "./server/server";
import { fits, inline, shortName, visible } from "./text";
import { isAnsweredOnCard, requestOf, SUMMARY_CHARACTERS, timeLeft } from "./wording";

const COUNTDOWN_TICK_MS = 250;
// What fits in a window of 1280 px. VS Code drops a whole item that does not, the status line first.
const BAR_CHARACTERS = 140;
const STATUS_CHARACTERS = 80;
const AGENTS_IN_TOOLTIP = 10;
const WARNING = new vscode.ThemeColor("statusBarItem.warningBackground");
const ERROR = new vscode.ThemeColor("statusBarItem.errorBackground");

const HEALTH_LOOKS: Record<HealthStatus, [icon: string, background?: vscode.ThemeColor]> = {
  healthy: ["pass"],
  degraded: ["warning", WARNING],
  self_healing: ["sync~spin", WARNING],
  unhealthy: ["error", ERROR],
};

const drawn = new WeakMap<vscode.StatusBarItem, unknown>();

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
    const all = this.server.info ? this.agents.all : [];
    const prompted = all.filter((agent) => agent.prompt);
    const prompting = keepSelection(this.prompting, prompted);
    if (prompting && (!this.prompting || promptKey(prompting) !== promptKey(this.prompting))) {
      this.armedAt = now + ARMING_MS;
    }
    this.prompting = prompting;
    const inCountdown = prompted.filter((agent) => offerOf(agent, "cancelCountdown"));
    this.counting = keepSelection(this.counting, inCountdown);

    const first = all.find(isBlocked) ?? all[0];
    const featured = prompting?.attention === first?.attention ? prompting : first;
    const isArmed = now >= this.armedAt;
    const countdown =
      this.counting && countdownLook(this.counting, now, this.counting === prompting);
    const [approve, deny] = prompting
      ? [approveLook(prompting, countdown ? 14 : SUMMARY_CHARACTERS), denyLook(prompting)]
      : [];
    const room = BAR_CHARACTERS - widthOf(countdown) - widthOf(approve) - widthOf(deny);
    // In a countdown room is short, and Approve names the agent already.
    const isNamedBeside = !!countdown && featured === prompting;
    const line = featured && agentLook(featured, all, room, isNamedBeside);
    draw(this.line, line ?? serverLook(this.server.status));
    draw(this.countdown, countdown);
    draw(this.approve, approve, isArmed);
    draw(this.deny, deny, isArmed);

    clearTimeout(this.timer);
    if (this.counting || !isArmed) {
      const wait = this.counting ? COUNTDOWN_TICK_MS : this.armedAt - now;
      this.timer = setTimeout(() => this.render(), wait);
    }
  }
}

/** An icon and an item's margins each take about three characters. */
function widthOf(look: Pick<Look, "text"> | undefined): number {
  return look ? look.text.replace(/\$\([\w~-]+\)/g, "...").length + 3 : 0;
}

function agentLook(agent: Agent, all: Agent[], room: number, isNamedBeside: boolean): Look {
  const [icon, background] = HEALTH_LOOKS[agent.health.status];
  const paused = agent.approval.paused ? "$(debug-pause) " : "";
  const others = all.length > 1 ? ` +${all.length - 1}` : "";
  const lead = `${paused}$(${icon})${isNamedBeside ? "" : ` ${barName(agent)}`}`;
  const left = Math.min(room - widthOf({ text: lead + others }), STATUS_CHARACTERS);
  const line = left > 12 ? ` ${inline(agent.statusLine, left)}` : "";
  return {
    text: (left < 0 ? `${paused}$(${icon})` : lead + line) + others,
    tooltip: visible(
      all
        .slice(0, AGENTS_IN_TOOLTIP)
        .map((each) => `${each.name} ${each.statusLine}`)
        .join("\n"),
    ),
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

/** @param isNamedBeside Approve names its project already, so the name alone will do. */
function countdownLook(agent: Agent, now: number, isNamedBeside: boolean): Look {
  const who = isNamedBeside ? shortName((agent.elsewhere ?? agent).name) : barName(agent);
  const left = timeLeft(agent.approval.deadline ?? now, now);
  return {
    text: `$(watch) Approving ${who} in ${left} · Cancel`,
    tooltip: `Cancel the countdown, and leave the answer to you.\n\n${request(agent)}`,
    command: command("cancelCountdown", agent),
    background: WARNING,
  };
}

function approveLook(agent: Agent, room: number): Look {
  const { prompt } = agent;
  const what = `${barName(agent)}: ${inline(prompt?.summary ?? "", room)}`;
  if (!prompt || !offerOf(agent, "approve")) {
    const onCard = prompt && isAnsweredOnCard(agent);
    return {
      text: `$(comment) Answer ${what}`,
      tooltip: `Answer ${onCard ? "on its card" : "in the terminal"}.\n\n${request(agent)}`,
      command: command(onCard ? "showCard" : "show", agent),
    };
  }
  return {
    text: `$(${prompt.guarded ? "shield" : "check"}) Approve ${what}`,
    tooltip: `Approve once.\n\n${request(agent)}`,
    command: command("approve", agent, { isCutShort: !fits(prompt.summary, room) }),
  };
}

function denyLook(agent: Agent): Look {
  return {
    text: `$(close) Deny ${barName(agent)}`,
    tooltip: `Deny.\n\n${request(agent)}`,
    command: command("deny", agent),
  };
}

function request({ name, prompt, cwd, elsewhere }: Agent): string {
  if (!prompt) return "";
  const hold = prompt.hold ? `\n\nHeld: ${prompt.hold}` : "";
  const where = elsewhere ? `\n\nIt works in ${cwd}` : "";
  return visible(`${name} ${prompt.asks}:\n${requestOf(prompt)}${hold}${where}`);
}

function barName({ name, elsewhere, project }: Agent): string {
  if (!elsewhere) return shortName(name);
  return `${shortName(elsewhere.name)} in ${shortName(project.repository)}`;
}

function command(name: string, agent?: Agent, seen: Partial<Target> = {}): vscode.Command {
  const args = agent && [{ ...targetOf(agent), ...seen }];
  return { title: name, command: `unstuck.${name}`, arguments: args };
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
  // Each change of an item is a message to the window, and most changes of a fleet alter no item.
  if (isDeepStrictEqual(drawn.get(item), [look, isArmed])) return;
  drawn.set(item, [look, isArmed]);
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
