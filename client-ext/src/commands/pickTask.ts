import * as vscode from "vscode";
import type { Agent } from "../agentList";
import { inline } from "../text";
import type { Context } from "./context";

/**
 * Asks for one of the agent's tasks, the latest first, or for "all". With one task it asks nothing.
 *
 * @param describe Words the choice of a task, given the last one's number.
 */
export async function pickTask(
  { server }: Context,
  { agentId, name, changes }: Agent,
  title: string,
  describe: (task: number, last: number) => string,
): Promise<number | "last" | "all" | undefined> {
  const { turns } = await server.request("agent/turns", { agentId });
  const last = turns.at(-1)?.task ?? changes?.task ?? 1;
  if (last === 1) return "last";
  const [latest, ...earlier] = Array.from({ length: last }, (_, back) => ({
    label: describe(last - back, last),
    description: inline(turns.find(({ task }) => task === last - back)?.message ?? "", 200),
    task: last - back,
  }));
  const items = [
    ...(latest ? [latest] : []),
    { label: "The whole run", task: "all" as const },
    ...earlier,
  ];
  const options = { title: `${title}: ${inline(name, 60)}`, matchOnDescription: true };
  return (await vscode.window.showQuickPick(items, options))?.task;
}
