/* eslint-disable no-control-regex -- escape sequences are this file's subject */

// What a terminal reports by itself: focus, the mouse, and the release of a key.
const REPORTS = /\x1b\[(?:[IO]|<[\d;]+[Mm]|[\d:]+;\d+:3[u~A-Z])/g;
const SEQUENCES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|O?.)?/gs;

/**
 * What is typed in a tab, until the server has taken it.
 *
 * Keys go one at a time, so when a server is lost the fate of only one of them is unknown.
 */
export class KeyQueue {
  private keys: string[] = [];
  private isOpen = false;
  private sending: Promise<boolean> | undefined;

  /** @param send Resolves to whether the server answered. */
  constructor(private readonly send: (key: string) => Promise<boolean>) {}

  /** Whether the first key has been sent, and has had no answer. */
  get isSending(): boolean {
    return this.sending !== undefined;
  }

  /** Whether a key may have been delivered that would do harm if it came twice. */
  get isInDoubt(): boolean {
    return this.isSending && /\p{Cc}/u.test(this.keys[0]?.replace(REPORTS, "") ?? "");
  }

  add(key: string): void {
    this.keys.push(key);
    if (!this.sending) void this.pump();
  }

  pause(): void {
    this.isOpen = false;
  }

  /** Sends what has waited, but for the reports, which are outdated by now. */
  open(): void {
    this.keys = this.keys.map((key) => key.replace(REPORTS, "")).filter(Boolean);
    this.isOpen = true;
    void this.pump();
  }

  /** Empties the queue. Gives the text that was in it, or undefined if no key was. */
  withdraw(): string | undefined {
    const typed = this.keys.join("").replace(REPORTS, "");
    this.keys = [];
    this.sending = undefined;
    if (!typed) return undefined;
    const text = typed.replace(SEQUENCES, "").replaceAll("\r", "\n");
    return Array.from(text)
      .reduce<string[]>(withKey, [])
      .join("")
      .replace(/[^\P{Cc}\t\n]/gu, "");
  }

  private async pump(): Promise<void> {
    this.sending = undefined;
    while (this.isOpen && this.keys[0] !== undefined) {
      const sending = (this.sending = this.send(this.keys[0]));
      if (!(await sending) || sending !== this.sending) return;
      this.sending = undefined;
      this.keys.shift();
    }
  }
}

function withKey(line: string[], key: string): string[] {
  if (key === "\x7f") line.pop();
  else line.push(key);
  return line;
}
