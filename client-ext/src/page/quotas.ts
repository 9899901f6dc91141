/** Each CLI's quota, once, however many agents share it. */

import type { Quota, QuotaWindow, Snapshot } from "../protocol";
import { clock } from "../wording";
import { h } from "./dom";

const NEARLY_FULL = 80;
const HALF_A_DAY_MS = 12 * 3_600_000;

export function quotaLines(cards: { agent: Snapshot }[], now: number): HTMLElement[] {
  const byAge = cards
    .flatMap(({ agent }) => agent.quota ?? [])
    .sort((a, b) => a.measuredAt - b.measuredAt);
  const newest = new Map<string, Quota>(byAge.map((quota) => [quota.cliType, quota]));
  return [...newest.values()]
    .sort((a, b) => a.cliType.localeCompare(b.cliType))
    .flatMap(({ cliType, windows }) =>
      windows
        .filter(({ resetsAt }) => resetsAt === null || resetsAt > now)
        .map((window) => windowLine(cliType, window, now)),
    );
}

function windowLine(cli: string, window: QuotaWindow, now: number): HTMLElement {
  const { name, usedPercent, resetsAt } = window;
  const tone = usedPercent >= 100 ? "bad" : usedPercent >= NEARLY_FULL ? "warning" : "quiet";
  const resets = resetsAt === null ? "" : `, resets ${dayOf(resetsAt, now)}${clock(resetsAt)}`;
  const text = `${cli} quota: ${name} ${Math.floor(usedPercent)}%${resets}`;
  return h("div.line.quota", { "data-key": `${cli} ${name}`, "data-tone": tone }, h("p", {}, text));
}

function dayOf(time: number, now: number): string {
  if (time - now < HALF_A_DAY_MS) return "";
  return `${new Date(time).toLocaleDateString(undefined, { weekday: "short" })} `;
}
