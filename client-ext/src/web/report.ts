/** The report of the last 24 hours, as `unstuck report` words it, with a timeline of the night. */

import { type Child, h } from "../page/dom";
import { clock } from "../wording";
import type { Line, Night, NightOfAgent } from "./api";

const CATEGORIES = ["working", "blocked", "resting"];
const TICKS = 3;

export function report({ needs, titles, rows, spent, agents }: Night): Child[] {
  const [heading, ...lines] = needs;
  if (agents.length === 0) return [h("p.welcome", {}, "No agent ran in the last 24 hours.")];
  return [
    heading && h("section.needs", {}, drawn("h2", heading), ...lines.map((it) => drawn("p", it))),
    h("section", {}, h("h2", {}, "The night"), ...night(agents)),
    h("section", {}, table(titles, rows)),
    spent.length > 0 && h("section.spent", {}, ...spent.map((line) => drawn("p", line))),
    ...agents.map(story),
  ];
}

function drawn(tag: string, line: Line, attributes = {}): HTMLElement {
  return h(tag, attributes, ...line.map(([text, style]) => h(`span.${style}`, {}, text)));
}

/** Every agent's bar has the same axis. */
function night(agents: NightOfAgent[]): Child[] {
  const first = Math.min(...agents.flatMap(({ timeline }) => timeline[0]?.start ?? []));
  const last = Math.max(first + 1, ...agents.flatMap(({ timeline }) => timeline.at(-1)?.end ?? []));
  const percent = (ms: number) => `${(100 * ms) / (last - first)}%`;
  const bars = agents.flatMap(({ name, timeline, totals }) => {
    const spans = timeline.map(({ start, end, category }) => {
      const span = h(`i.${category}`, { title: `${category}, ${clock(start)} to ${clock(end)}` });
      Object.assign(span.style, { left: percent(start - first), width: percent(end - start) });
      return span;
    });
    const sums = totals[0]?.map(([text]) => text).join("") ?? "";
    return [h("span.who", {}, name), h("div.bar", { role: "img", "aria-label": sums }, ...spans)];
  });
  const precision = last - first < TICKS * 60_000 ? "medium" : "short";
  const ticks = Array.from({ length: TICKS }, (_, index) =>
    h("span", {}, clock(first + (index * (last - first)) / (TICKS - 1), precision)),
  );
  return [
    h("div.night", {}, ...bars, h("div.axis", {}, ...ticks)),
    h("p.legend", {}, ...CATEGORIES.map((each) => h("span", {}, h(`i.${each}`, {}), each))),
  ];
}

function table(titles: string[], rows: Line[][]): HTMLElement {
  const cells = (row: Line[]) =>
    row.map((cell, index) => drawn("td", cell, { "data-title": titles[index] ?? "" }));
  return h(
    "table",
    {},
    h("thead", {}, h("tr", {}, ...titles.map((title) => h("th", {}, title)))),
    h("tbody", {}, ...rows.map((row) => h("tr", {}, ...cells(row)))),
  );
}

function story({ run, title, tasks, totals, events }: NightOfAgent): HTMLElement {
  const labelled = ([label, ...rest]: Line[]) => [
    drawn("dt", label ?? []),
    h("dd", {}, ...rest.map((cell) => drawn("span", cell))),
  ];
  return h(
    "section.story",
    { "data-key": run },
    drawn("h2", title),
    tasks.length > 0 && h("dl", {}, ...tasks.flatMap(labelled)),
    ...totals.map((line) => drawn("p.total", line)),
    events.length > 0 &&
      h("details", {}, h("summary", {}, "What happened"), h("dl", {}, ...events.flatMap(labelled))),
  );
}
