import type { TerminalDimensions } from "vscode";

const ASK = "\x1b[18t";
// eslint-disable-next-line no-control-regex -- the reply is an escape sequence
const REPLY = /^\x1b\[8;(\d+);(\d+)t$/;

export interface Size {
  cols: number;
  rows: number;
}

/**
 * Tells a tab's real size from the 80x30 that VS Code gives one that it has not laid out yet.
 *
 * VS Code opens a tab with a size, and then repeats it as a change. That size may be the
 * placeholder even when the real one has been reported already. A change during the opening is
 * never reported, so until there is a report the terminal itself is asked.
 */
export class TabSize {
  measured: Size | undefined;
  private initial: Size | undefined;
  private isOpen = false;
  private isReported = false;
  private awaitsRepeat = false;

  get best(): Size | undefined {
    return this.measured ?? this.initial;
  }

  /** What to write to the terminal to learn its size, if that is needed. */
  get question(): string {
    return this.isReported ? "" : ASK;
  }

  /** Undefined unless this input is the reply. Then it has the size to pass on, if that is news. */
  replied(input: string): { size?: Size } | undefined {
    const reply = REPLY.exec(input);
    if (!reply) return undefined;
    const size = { cols: Number(reply[2]), rows: Number(reply[1]) };
    if (this.isReported || isPlaceholder(size)) return {};
    this.measured = size;
    return { size };
  }

  opened(dimensions: TerminalDimensions | undefined): void {
    this.isOpen = true;
    this.awaitsRepeat = dimensions !== undefined;
    this.initial = dimensions && sizeOf(dimensions);
    if (this.initial && !isPlaceholder(this.initial)) this.measured ??= this.initial;
  }

  /** The size to pass on to the agent, if this is news. */
  changed(dimensions: TerminalDimensions): Size | undefined {
    const size = sizeOf(dimensions);
    const isRepeat =
      this.awaitsRepeat && size.cols === this.initial?.cols && size.rows === this.initial.rows;
    this.awaitsRepeat = false;
    if (isRepeat) return undefined;
    this.isReported = true;
    this.measured = size;
    return this.isOpen ? size : undefined;
  }
}

function isPlaceholder({ cols, rows }: Size): boolean {
  return cols === 80 && rows === 30;
}

function sizeOf({ columns, rows }: TerminalDimensions): Size {
  return { cols: columns, rows };
}
