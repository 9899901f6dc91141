/** Reads the unified diff of an edit that an agent asks to make. */

import type { FileChange } from "./protocol";

interface Hunk {
  header: string;
  /** How many lines of the old file come before it. */
  start: number;
  /** Each line has its line break, unless it ends a file that has none. */
  before: string[];
  after: string[];
}

export interface Sides {
  before: string;
  after: string;
  /** Otherwise they hold only the changed parts. */
  isWhole: boolean;
}

const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? /;

export function lineCounts({ diff }: FileChange): { added: number; removed: number } {
  const count = (mark: string) => rows.filter((row) => row.startsWith(mark)).length;
  const rows = rowsOf(diff);
  return { added: count("+"), removed: count("-") };
}

/** The file before and after. @param current Its text on disk, if that can be read. */
export function sidesOf({ diff, kind, truncated }: FileChange, current?: string): Sides {
  const hunks = hunksOf(diff);
  const old = kind === "update" ? current?.replaceAll("\r\n", "\n") : join(hunks, "before");
  const after = old === undefined || truncated ? undefined : applied(hunks, old);
  if (old !== undefined && after !== undefined) return { before: old, after, isWhole: true };
  const end = truncated ? "\n… The rest of this change can't be shown.\n" : "";
  const excerpt = (side: "before" | "after") =>
    hunks.map((hunk) => `${hunk.header}\n${hunk[side].join("")}`).join("") + end;
  return { before: excerpt("before"), after: excerpt("after"), isWhole: false };
}

function join(hunks: Hunk[], side: "before" | "after"): string {
  return hunks.flatMap((hunk) => hunk[side]).join("");
}

/** Undefined unless every hunk fits exactly where it says. */
function applied(hunks: Hunk[], text: string): string | undefined {
  const lines = text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  let result = "";
  let next = 0;
  for (const { start, before, after } of hunks) {
    if (before.some((line, index) => lines[start + index] !== line)) return undefined;
    result += lines.slice(next, start).join("") + after.join("");
    next = start + before.length;
  }
  return result + lines.slice(next).join("");
}

function hunksOf(diff: string): Hunk[] {
  const hunks: Hunk[] = [];
  const rows = rowsOf(diff);
  rows.forEach((row, index) => {
    const [, first, length] = HUNK_HEADER.exec(row) ?? [];
    if (first) {
      const start = Number(first) - (length === "0" ? 0 : 1);
      hunks.push({ header: row, start, before: [], after: [] });
    }
    const line = row.slice(1) + (rows[index + 1]?.startsWith("\\") ? "" : "\n");
    if (/^[ -]/.test(row)) hunks.at(-1)?.before.push(line);
    if (/^[ +]/.test(row)) hunks.at(-1)?.after.push(line);
  });
  return hunks;
}

/** Without the file's header. Further down, `---` is a removed line that starts with `--`. */
export function rowsOf(diff: string): string[] {
  const rows = diff.replace(/\n$/, "").split("\n");
  const first = rows.findIndex((row) => HUNK_HEADER.test(row));
  return first < 0 ? [] : rows.slice(first);
}
