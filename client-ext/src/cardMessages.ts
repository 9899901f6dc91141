/** What passes between the extension and the page that draws the cards. */

import type { Action, Resumable } from "./protocol";
import type { Agent, Target } from "./agentList";

export const CARD_COMMANDS = [
  "connect",
  "explain",
  "forgetOne",
  "offer",
  "resumeAgents",
  "resumeOne",
  "show",
  "showChange",
  "showPlan",
  "start",
  "unpause",
] as const;

export interface Intent {
  command: (typeof CARD_COMMANDS)[number] | "toggleAnswer" | "draft";
  /** A string is the id of an agent that can be brought back. */
  target?: Target | string;
}

export type FromPage = Intent | "ready";

export interface CardState {
  agent: Agent;
  actions: Action[];
  /** Its finished turn's answer, while that is expanded. */
  wholeAnswer: string | null;
  /** What has been typed for its prompt. A page that is loaded afresh starts with it. */
  draft: string;
  /** An answer from this card is being typed into its terminal. */
  isAnswering: boolean;
}

export interface PageState {
  /** The server's clock. In a remote window the page runs on another machine. */
  now: number;
  cards: CardState[];
  resumable: Resumable[];
  outage: { text: string; canRetry: boolean } | null;
  paused: boolean;
  shared: boolean;
}
