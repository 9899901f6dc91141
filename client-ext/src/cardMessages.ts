/** What passes between the extension and the page that draws the cards. */

import type { Action, Resumable } from "./protocol";
import type { Agent, Target } from "./agentList";

export const CARD_COMMANDS = [
  "allowHere",
  "approve",
  "cancelCountdown",
  "connect",
  "deny",
  "explain",
  "forgetOne",
  "kill",
  "recover",
  "redo",
  "remove",
  "restart",
  "resumeAgents",
  "resumeOne",
  "reviewChanges",
  "send",
  "setMode",
  "show",
  "start",
  "undo",
  "unpause",
] as const;

export interface Intent {
  command: (typeof CARD_COMMANDS)[number];
  /** A string is the id of an agent that can be brought back. */
  target?: Target | string;
}

export type FromPage = Intent | "ready";

export interface PageState {
  /** The server's clock. In a remote window the page runs on another machine. */
  now: number;
  cards: { agent: Agent; actions: Action[] }[];
  resumable: Resumable[];
  outage: { text: string; canRetry: boolean } | null;
  paused: boolean;
  shared: boolean;
}
