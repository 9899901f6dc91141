/** What a prompt asks about: a command, the files of an edit, a question or a plan. */

import { type Agent, targetOf } from "../agentList";
import type { CardState, Intent } from "../cardMessages";
import { lineCounts, rowsOf } from "../fileChanges";
import type { ChangeKind, FileChange, Prompt } from "../protocol";
import { isOwnQuestion, requestOf } from "../wording";
import { button } from "./buttons";
import { diffOf } from "./diff";
import { type Child, h } from "./dom";

const VERBS: Record<ChangeKind, string> = { add: "Create", update: "Change", delete: "Delete" };
/** For all of a prompt's files together. */
const DIFF_ROWS_SHOWN = 40;

export function request({ surface, agent }: CardState, prompt: Prompt): Child[] {
  const { changes } = prompt;
  const question = isOwnQuestion(prompt) && prompt.summary;
  const filesSayAll = prompt.kind === "edit" && changes.length > 0;
  const rows = Math.floor(DIFF_ROWS_SHOWN / changes.length);
  const files = changes.map((change) =>
    h(
      "li",
      { "data-key": change.path },
      file(agent, change),
      ...(surface === "browser" ? preview(agent, change, rows) : []),
    ),
  );
  return [
    ...(prompt.plan ? planOf(agent, prompt.plan) : []),
    question && h("p.question", {}, question),
    !question && !filesSayAll && h("pre", { tabindex: "0" }, requestOf(prompt)),
    // With no hook to give the diff, the dialog's own rows are all there is to read.
    prompt.kind === "edit" && !filesSayAll && !prompt.needsText && h("pre.drawn", {}, prompt.text),
    files.length > 0 && h("ol.files", { "aria-label": "The files that would change" }, ...files),
  ];
}

function planOf(agent: Agent, plan: string): Child[] {
  const intent = { command: "showPlan", target: targetOf(agent) } as const;
  return [
    h("pre.plan", { tabindex: "0", "aria-label": "The plan" }, plan),
    h("div.tools", {}, button("link", intent, "Read the whole plan", "Open Plan")),
  ];
}

function file(agent: Agent, change: FileChange): HTMLElement {
  const { path, kind, truncated } = change;
  const { added, removed } = lineCounts(change);
  const inside = `${agent.cwd}/`;
  return button(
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
}

function preview(agent: Agent, change: FileChange, most: number): Child[] {
  const rows = rowsOf(change.diff);
  const intent: Intent = {
    command: "showChange",
    target: { ...targetOf(agent), path: change.path },
  };
  const rest = `Read ${change.truncated ? "the first" : "all"} ${rows.length.toLocaleString()} lines`;
  return [
    diffOf(rows.slice(0, most)),
    rows.length > most && button("link.rest", intent, `${rest} of ${change.path}`, rest),
  ];
}
