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
  command: (typeof CARD_COMMANDS)[number] | "toggleAnswer" | "draft" | "closeComposer";
  /** A string is the id of an agent that can be brought back. */
  target?: Target | string;
}

export type FromPage = Intent | "ready" | "drawn";

/** A message or a task that is being written on a card. */
export interface Composer {
  offerId: string;
  title: string;
  text: string;
  /** Why the server has refused it. */
  failure: string | null;
  isSending: boolean;
}

export interface CardState {
  /** A browser has no terminal and no editor: it shows the screen, and draws a diff on the card. */
  surface: "editor" | "browser";
  agent: Agent;
  actions: Action[];
  /** Its finished turn's answer, while that is expanded. */
  wholeAnswer: string | null;
  /** What has been typed for its prompt. A page that is loaded afresh starts with it. */
  draft: string;
  /** An answer from this card is being typed into its terminal. */
  isAnswering: boolean;
  composer: Composer | null;
}

export interface PageState {
  /** The server's clock. In a remote window the page runs on another machine. */
  now: number;
  /** A card that is as it was last posted is given by its agent's id alone. */
  cards: (CardState | string)[];
  resumable: Resumable[];
  outage: { text: string; canRetry: boolean } | null;
  paused: boolean;
  shared: boolean;
  /** The id of an agent whose card should now come into view and take the keyboard. */
  reveal: string | null;
}
