/** The commands that open what a prompt asks about: an edit's diff, or a plan. */

import { basename } from "node:path";
import * as vscode from "vscode";
import type { Agent, Target } from "../agentList";
import { sidesOf } from "../fileChanges";
import { inline, visible } from "../text";
import { Stale } from "./checks";
import type { Context } from "./context";

const FILE_BYTES = 4 * 1024 * 1024;

export async function showChange({ agents, documents }: Context, agent: Agent, target: Target) {
  const isPending = () => agents.find(target)?.prompt?.id === target.promptId;
  const change = agent.prompt?.changes.find(({ path }) => path === target.path);
  if (!change) throw new Stale("prompt");
  const { before, after, isWhole } = sidesOf(change, await textOf(change.path));
  if (!isPending()) throw new Stale("prompt");
  const part = isWhole ? "" : ", in part";
  const title = inline(`${basename(change.path)} (proposed by ${agent.name}${part})`);
  const name = `${agent.agentId}/${target.promptId ?? ""}${change.path}`;
  // Left open, it could be taken for the agent's next edit of that file.
  const watch = agents.onDidChange(() => {
    if (isPending()) return;
    watch.dispose();
    void documents.closeComparison(name);
  });
  await documents.compare(name, title, visible(before), visible(after));
}

export async function showPlan({ documents }: Context, { name, prompt }: Agent, target: Target) {
  if (prompt?.id !== target.promptId || !prompt.plan) throw new Stale("prompt");
  const end = prompt.truncated ? "\n\n… Part of this plan could not be read." : "";
  await documents.show(`Plan of ${inline(name, 60)}.md`, visible(prompt.plan + end));
}

/** Undefined for a file that is missing, special or too large. */
async function textOf(path: string): Promise<string | undefined> {
  const uri = vscode.Uri.file(path);
  try {
    const { type, size } = await vscode.workspace.fs.stat(uri);
    if (!(type & vscode.FileType.File) || size > FILE_BYTES) return undefined;
    return Buffer.from(await vscode.workspace.fs.readFile(uri)).toString();
  } catch {
    return undefined;
  }
}
