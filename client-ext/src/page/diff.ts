import { h } from "./dom";

const TAGS: Partial<Record<string, string>> = { "+": "ins", "-": "del", "@": "span.hunk" };

/** The rows of a unified diff, from its first hunk on. */
export function diffOf(rows: string[]): HTMLElement {
  return h("div.diff", {}, ...rows.map((row) => h(TAGS[row.charAt(0)] ?? "span", {}, row)));
}
