/** Keeps an agent's text as text, wherever it is drawn. */

const LINE_CHARACTERS = 400;
const ZERO_WIDTH_SPACE = "\u200b";
// Controls other than tab and line feed, and the marks that reorder text and so disguise a command.
const UNPRINTABLE = /[^\P{Cc}\t\n]|\p{Bidi_Control}/gu;

/** For places that take text literally: the cards, tooltips and documents. */
export function visible(text: string): string {
  return text.replace(
    UNPRINTABLE,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** One line for a label or a notification, where VS Code would draw `$(icon)` and `[link](url)`. */
export function inline(text: string, maxLength = LINE_CHARACTERS): string {
  const chars = lineOf(text);
  const kept = chars.length > maxLength ? [...chars.slice(0, maxLength - 1), "…"] : chars;
  return kept.join("").replace(/([$\]])\(/g, `$1${ZERO_WIDTH_SPACE}(`);
}

/** Whether `inline` would cut nothing off. */
export function fits(text: string, maxLength = LINE_CHARACTERS): boolean {
  return lineOf(text).length <= maxLength;
}

function lineOf(text: string): string[] {
  return Array.from(visible(text).trim().replaceAll("\n", " ⏎ "));
}

/** For the status bar, which hides what doesn't fit. The end stays, since names often differ there. */
export function shortName(name: string): string {
  const chars = Array.from(name);
  return inline(
    chars.length > 16 ? [...chars.slice(0, 9), "…", ...chars.slice(-6)].join("") : name,
  );
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The last lines of a program's output, which usually name the cause of its failure. */
export function lastLines(output: string): string {
  return output.trim().split("\n").slice(-2).join(" ");
}
