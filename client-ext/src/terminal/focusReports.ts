/* eslint-disable no-control-regex -- escape sequences are this file's subject */

const ENABLE = "\x1b[?1004h";
const FOCUS_IN = "\x1b[I";
const FOCUS_OUT = "\x1b[O";
// Setting or resetting private modes; a full reset; a soft reset.
const MODE_CHANGE = /\x1b\[\?([\d;]+)([hl])|\x1bc|\x1b\[!p/g;

/**
 * Knows whether a terminal has the keyboard, which VS Code does not tell an extension.
 *
 * The terminal itself does: focus reports are kept switched on, and are passed to the agent only
 * while it has asked for them.
 */
export class FocusReports {
  hasFocus = false;
  private isEnabled = false;
  private agentWantsThem = false;

  /** What to write to the terminal for this output. */
  output(data: string): string {
    for (const [, modes, action] of data.matchAll(MODE_CHANGE)) {
      if (modes === undefined || modes.split(";").includes("1004")) {
        this.isEnabled = this.agentWantsThem = action === "h";
      }
    }
    if (this.isEnabled) return data;
    this.isEnabled = true;
    return data + ENABLE;
  }

  /** What to send to the agent for this input. */
  input(data: string): string {
    if (data !== FOCUS_IN && data !== FOCUS_OUT) return data;
    this.hasFocus = data === FOCUS_IN;
    return this.agentWantsThem ? data : "";
  }
}
