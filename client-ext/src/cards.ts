import * as vscode from "vscode";
import { type Agent, promptKey, type Target, targetOf } from "./agentList";
import type { Agents } from "./agents";
import {
  CARD_COMMANDS,
  type CardState,
  type FromPage,
  type Intent,
  type PageState,
} from "./cardMessages";
import type { Composers } from "./composers";
import type { Drafts } from "./drafts";
import { showFailure } from "./failures";
import type { Action } from "./protocol";
import { isWorthTelling } from "./reports";
import type { Resumables } from "./resumables";
import type { Server, Status } from "./server/server";
import { WholeAnswers } from "./wholeAnswers";

const ACTIONS_SHOWN = 6;
const ACTIONS_READ = 30;
const REDRAW_DELAY_MS = 50;

/** The side view. src/page draws it. */
export class Cards implements vscode.WebviewViewProvider {
  private view: vscode.WebviewView | undefined;
  /** Each card as the page has it, in JSON. Undefined until the page listens. */
  private posted: Map<string, string> | undefined;
  /** One state is on its way at a time, so that a slow window skips states and never falls behind. */
  private isDrawing = false;
  private hasNews = false;
  private revealing: string | null = null;
  private timer: NodeJS.Timeout | undefined;
  private readonly actions = new Map<string, Action[]>();
  private readonly wholeAnswers: WholeAnswers;
  /** The keys of the prompts whose answers are on their way. */
  private readonly answering = new Set<string>();

  constructor(
    private readonly server: Server,
    private readonly agents: Agents,
    private readonly resumables: Resumables,
    private readonly drafts: Drafts,
    private readonly composers: Composers,
    private readonly extensionUri: vscode.Uri,
  ) {
    this.wholeAnswers = new WholeAnswers(server, agents);
    agents.onDidChange(() => this.redrawSoon());
    composers.onDidChange(() => this.redrawSoon());
    resumables.onDidChange(() => this.redrawSoon());
    agents.onDidList(() => {
      this.actions.clear();
      for (const { agentId } of agents.all) this.loadActions(agentId);
    });
    server.on("agent/action", (action) => {
      this.keepActions(action.agentId, [...(this.actions.get(action.agentId) ?? []), action]);
    });
    server.on("agent/removed", ({ agentId }) => this.actions.delete(agentId));
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    this.posted = undefined;
    view.webview.options = { enableScripts: true, localResourceRoots: [this.extensionUri] };
    view.webview.html = this.page(view.webview);
    view.webview.onDidReceiveMessage((message: FromPage) => {
      if (message === "ready") this.postAfresh();
      else if (message === "drawn") this.noteDrawn();
      else this.carryOut(message).catch(showFailure);
    });
    view.onDidChangeVisibility(() => this.posted && this.postAfresh());
    view.onDidDispose(() => (this.view = undefined));
  }

  /** Opens the view, with this agent's card in sight. */
  async reveal({ agentId }: Target): Promise<void> {
    await vscode.commands.executeCommand("unstuck.agents.focus");
    this.revealing = agentId;
    this.redrawSoon();
  }

  private async carryOut({ command, target }: Intent): Promise<void> {
    const seen = typeof target === "object" ? target : undefined;
    if (command === "draft") {
      if (seen) (seen.offer ? this.composers : this.drafts).note(seen);
    } else if (command === "closeComposer") {
      if (seen) this.composers.close(seen);
    } else if (command === "toggleAnswer") {
      if (seen) await this.wholeAnswers.toggle(seen);
    } else if (CARD_COMMANDS.includes(command)) {
      const isTyped = ["agent/answer", "agent/deny"].includes(seen?.offer?.method ?? "");
      const agent = seen && isTyped && this.agents.find(seen);
      if (agent) this.answering.add(promptKey(agent));
      this.redrawSoon();
      await vscode.commands.executeCommand(`unstuck.${command}`, target);
      if (agent) this.answering.delete(promptKey(agent));
    }
    this.redrawSoon();
  }

  private loadActions(agentId: string): void {
    this.server.request("agent/history", { agentId, limit: ACTIONS_READ }).then(
      ({ actions }) => this.keepActions(agentId, actions),
      // The card then shows no history; Show Audit Log says what is wrong.
      () => undefined,
    );
  }

  private keepActions(agentId: string, actions: Action[]): void {
    this.actions.set(agentId, actions.filter(isWorthTelling).slice(-ACTIONS_SHOWN));
    this.redrawSoon();
  }

  private postAfresh(): void {
    this.posted = new Map();
    this.isDrawing = false;
    this.redrawSoon();
  }

  private noteDrawn(): void {
    this.isDrawing = false;
    if (this.hasNews) this.redrawSoon();
  }

  private redrawSoon(): void {
    this.hasNews = true;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      if (this.view?.visible && this.posted && !this.isDrawing) this.redraw(this.view, this.posted);
    }, REDRAW_DELAY_MS);
  }

  private redraw(view: vscode.WebviewView, before: Map<string, string>): void {
    const posted = (this.posted = new Map<string, string>());
    const cards = this.agents.all.map((agent) => {
      const card = this.stateOf(agent);
      const json = JSON.stringify(card);
      posted.set(agent.agentId, json);
      return before.get(agent.agentId) === json ? agent.agentId : card;
    });
    const state: PageState = {
      now: Date.now(),
      cards,
      resumable: this.resumables.all,
      outage: outageOf(this.server.status),
      paused: this.server.info?.paused ?? false,
      shared: this.server.info?.shared ?? false,
      reveal: this.revealing,
    };
    [this.revealing, this.hasNews, this.isDrawing] = [null, false, true];
    void view.webview.postMessage(state);
  }

  private stateOf(agent: Agent): CardState {
    return {
      surface: "editor",
      agent,
      actions: this.actions.get(agent.agentId) ?? [],
      wholeAnswer: this.wholeAnswers.of(agent),
      draft: this.drafts.textFor(targetOf(agent)) ?? "",
      isAnswering: this.answering.has(promptKey(agent)),
      composer: this.composers.of(agent),
    };
  }

  private page(webview: vscode.Webview): string {
    const url = (path: string) =>
      webview.asWebviewUri(vscode.Uri.joinPath(this.extensionUri, path)).toString();
    const own = webview.cspSource;
    return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src ${own}; script-src ${own}">
    <link rel="stylesheet" href="${url("media/page.css")}">
    <link rel="stylesheet" href="${url("media/cards.css")}">
    <link rel="stylesheet" href="${url("media/prompt.css")}">
    <link rel="stylesheet" href="${url("media/resumable.css")}">
    <script defer src="${url("dist/cards.js")}"></script>
  </head>
  <body><main></main></body>
</html>`;
  }
}

function outageOf(status: Status): PageState["outage"] {
  switch (status.kind) {
    case "starting":
      return { text: "Starting the server…", canRetry: false };
    case "restarting":
      return { text: `The server was lost: ${status.reason}. Restarting…`, canRetry: false };
    case "failed":
      return { text: status.reason, canRetry: true };
    default:
      return null;
  }
}
