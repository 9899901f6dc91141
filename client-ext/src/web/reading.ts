/** What is too long for a card: a diff, a plan, and an agent's screen. */

import { rowsOf } from "../fileChanges";
import { timeline } from "../page/card";
import { diffOf } from "../page/diff";
import { type Child, h } from "../page/dom";
import type { Diff, FileChange } from "../protocol";
import { isWorthTelling } from "../reports";
import type { View } from "./api";

const CUT = "The rest can't be shown.";

export function changeBody({ diff, truncated }: FileChange): Child[] {
  return [diffOf(rowsOf(diff)), truncated && h("p.notice", {}, CUT)];
}

export function patchBody({ patch, truncated, notices }: Diff): Child[] {
  const files = patch.split(/^diff --git /m).slice(1);
  return [
    ...notices.map((notice) => h("p.notice", {}, notice)),
    files.length === 0 && h("p", {}, "There is no change to show."),
    ...files.flatMap((file) => {
      const [names = "", ...head] = file.trimEnd().split("\n");
      const rows = rowsOf(file);
      return [
        h("h3", {}, names.replace(/^a\/(.*) b\/\1$/, "$1")),
        diffOf(rows.length > 0 ? rows : head),
      ];
    }),
    truncated && h("p.notice", {}, CUT),
  ];
}

export function screenBody({ screen, transitions, tasks, actions }: View): Child[] {
  const text = screen
    .map((row) => row.trimEnd())
    .join("\n")
    .replace(/\n{3,}/g, "\n\n");
  const queued = tasks.map(({ id, text }) => h("li", { "data-key": String(id) }, text));
  const lately = timeline(transitions, actions.filter(isWorthTelling));
  return [
    h(
      "pre.screen",
      { tabindex: "0", "aria-label": "Its screen" },
      ...text.trimEnd().split("\n").map(screenRow),
    ),
    ...(queued.length > 0 ? [h("h3", {}, "Queued"), h("ol.queued", {}, ...queued)] : []),
    ...(lately.hasChildNodes() ? [h("h3", {}, "Lately"), lately] : []),
  ];
}

/** On a phone a row wraps, unless it is a rule, and a box does without its right edges. */
function screenRow(row: string): HTMLElement {
  if (/[\u2500-\u259f]{20}/.test(row)) return h("span.rule", {}, row);
  const inside = row.replace(/(?: +[│┃])+$/, "");
  return h("span", {}, inside, h("span.edge", {}, row.slice(inside.length)));
}
