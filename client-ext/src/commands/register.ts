import * as vscode from "vscode";
import type { Target } from "../agentList";
import { showFailure } from "../failures";
import { AGENT_COMMANDS, commandFor } from "./agentCommands";
import type { Context } from "./context";
import { restoreWork } from "./landing";
import { forgetOne, resumeOne } from "./resuming";
import { SERVER_COMMANDS } from "./serverCommands";
import { chooseAgent } from "./start";
import { type Trigger, runOnAgent } from "./targeting";

export function registerCommands(context: Context): vscode.Disposable {
  const { server } = context;
  return vscode.Disposable.from(
    ...Object.entries(AGENT_COMMANDS).map(([name, command]) =>
      register(name, (trigger: Trigger | null) =>
        runOnAgent(context, command, trigger ?? undefined),
      ),
    ),
    ...Object.entries(SERVER_COMMANDS).map(([name, run]) => register(name, () => run(context))),
    register(
      "offer",
      (target: Target) => target.offer && runOnAgent(context, commandFor(target.offer), target),
    ),
    register("restoreWork", (name?: string) => restoreWork(context, name)),
    register("resumeOne", (id: string) => resumeOne(context, id)),
    register("forgetOne", (id: string) => forgetOne(context, id)),
    vscode.window.registerTerminalProfileProvider("unstuck.agent", {
      async provideTerminalProfile() {
        return new vscode.TerminalProfile((await chooseAgent(context)) ?? noTerminal());
      },
    }),
    server.onDidChangeStatus(() => {
      void vscode.commands.executeCommand("setContext", "unstuck.paused", server.info?.paused);
    }),
  );
}

/** A profile must give a terminal, or VS Code reports an error. This one closes at once. */
function noTerminal(): vscode.ExtensionTerminalOptions {
  const closed = new vscode.EventEmitter<void>();
  const pty: vscode.Pseudoterminal = {
    onDidWrite: new vscode.EventEmitter<string>().event,
    onDidClose: closed.event,
    open: () => closed.fire(),
    close: () => closed.dispose(),
  };
  return { name: "Unstuck", pty, isTransient: true };
}

/** VS Code would report a failure too, but with any link in its message live. */
function register(name: string, run: (argument: never) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(`unstuck.${name}`, async (argument: never) => {
    try {
      await run(argument);
    } catch (error) {
      showFailure(error);
    }
  });
}
