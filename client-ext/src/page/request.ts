/** What a prompt asks about: a command, the files of an edit, a question or a plan. */

import { type Agent, targetOf } from "../agentList";
import { lineCounts } from "../fileChanges";
import type { ChangeKind, FileChange, Prompt } from "../protocol";
import { isOwnQuestion, requestOf } from "../wording";
import { button } from "./buttons";
import { type Child, h } from "./dom";

const VERBS: Record<ChangeKind, string> = { add: "Create", update: "Change", delete: "Delete" };

export function request(agent: Agent, prompt: Prompt): Child[] {
  const { changes } = prompt;
  const question = isOwnQuestion(prompt) && prompt.summary;
  const filesSayAll = prompt.kind === "edit" && changes.length > 0;
  const files = changes.map((change) => file(agent, change));
  return [
    ...(prompt.plan ? planOf(agent, prompt.plan) : []),
    question && h("p.question", {}, question),
    !question && !filesSayAll && h("pre", { tabindex: "0" }, requestOf(prompt)),
    files.length > 0 && h("ol.files", { "aria-label": "The files that would change" }, ...files),
  ];
}

function planOf(agent: Agent, plan: string): Child[] {
  const intent = { command: "showPlan", target: targetOf(agent) } as const;
  return [
    h("pre.plan", { tabindex: "0", "aria-label": "The plan" }, plan),
    h("div.tools", {}, button("link", intent, "Read the plan in an editor", "Open Plan")),
  ];
}

function file(agent: Agent, change: FileChange): HTMLElement {
  const { path, kind, truncated } = change;
  const { added, removed } = lineCounts(change);
  const inside = `${agent.cwd}/`;
  const row = button(
    "file",
    { command: "showChange", target: { ...targetOf(agent), path } },
    `Open the diff of ${path}`,
    h("span.verb", { "data-kind": kind }, VERBS[kind]),
    " ",
    h("span.path", {}, path.startsWith(inside) ? path.slice(inside.length) : path),
    " ",
    h("span.added", {}, `+${added}`),
    " ",
    h("span.removed", {}, `−${removed}`),
    truncated && h("span.more", {}, " and more"),
  );
  return h("li", { "data-key": path }, row);
}
