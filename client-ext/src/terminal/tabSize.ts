import type { TerminalDimensions } from "vscode";

export interface Size {
  cols: number;
  rows: number;
}

/**
 * Tells a tab's real size from the 80x30 that VS Code gives one that it has not laid out yet.
 *
 * VS Code opens a tab with a size, and then repeats it as a change. That size may be the
 * placeholder even when the real one has been reported already.
 */
export class TabSize {
  measured: Size | undefined;
  private initial: Size | undefined;
  private isOpen = false;
  private awaitsRepeat = false;

  get best(): Size | undefined {
    return this.measured ?? this.initial;
  }

  opened(dimensions: TerminalDimensions | undefined): void {
    this.isOpen = true;
    this.awaitsRepeat = dimensions !== undefined;
    this.initial = dimensions && sizeOf(dimensions);
    if (this.initial?.cols !== 80 || this.initial.rows !== 30) this.measured ??= this.initial;
  }

  /** The size to pass on to the agent, if this is news. */
  changed(dimensions: TerminalDimensions): Size | undefined {
    const size = sizeOf(dimensions);
    const isRepeat =
      this.awaitsRepeat && size.cols === this.initial?.cols && size.rows === this.initial.rows;
    this.awaitsRepeat = false;
    if (isRepeat) return undefined;
    this.measured = size;
    return this.isOpen ? size : undefined;
  }
}

function sizeOf({ columns, rows }: TerminalDimensions): Size {
  return { cols: columns, rows };
}
