/** Requests to `unstuck web`. Their URLs are relative, so a token goes to no other address. */

import type { Action, Diff, QueuedTask, Transition, Turn } from "../protocol";

/** Several machines may be shown under the paths of one host. */
const TOKEN_KEY = `unstuck ${new URL(".", location.href).pathname}`;
const PATIENCE_MS = 70_000;
const GATEWAY_STATUSES = [502, 503, 504];
const NO_ANSWER = "Unstuck can't be reached";

interface Named {
  generation: number;
  agentId: string;
}

export interface Tap extends Named {
  offerId: string;
  promptId: string | null;
  text?: string;
  optionIds?: string[];
  confirmed?: boolean;
}

export interface View {
  screen: string[];
  transitions: Transition[];
  turns: Turn[];
  tasks: QueuedTask[];
  actions: Action[];
}

/** The pieces of a line of the report, each with the name of its style. */
export type Line = [text: string, style: string][];

export interface Night {
  needs: Line[];
  titles: string[];
  rows: Line[][];
  spent: Line[];
  agents: NightOfAgent[];
}

export interface NightOfAgent {
  run: string;
  name: string;
  title: Line;
  timeline: { start: number; end: number; category: string }[];
  tasks: Line[][];
  totals: Line[];
  events: Line[][];
}

interface Calls {
  pair: [{ secret: string; name: string }, { token: string }];
  tap: [Tap, Diff | null];
  pause: [{ paused: boolean }, null];
  view: [Named, View];
  report: [undefined, Night];
}

export function isPaired(): boolean {
  return localStorage.getItem(TOKEN_KEY) !== null;
}

export async function pair(secret: string, name: string): Promise<void> {
  localStorage.setItem(TOKEN_KEY, (await call("pair", { secret, name })).token);
}

export async function call<Name extends keyof Calls>(name: Name, body: Calls[Name][0]) {
  const response = await open(name, AbortSignal.timeout(PATIENCE_MS), body);
  return (await response.json()) as Calls[Name][1];
}

export async function open(name: string, signal: AbortSignal, body?: object): Promise<Response> {
  const token = name === "pair" ? null : localStorage.getItem(TOKEN_KEY);
  const response = await fetch(`api/${name}`, {
    ...(body && { method: "POST", body: JSON.stringify(body) }),
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    redirect: "error",
    signal,
  }).catch(() => null);
  if (!response || GATEWAY_STATUSES.includes(response.status)) throw new Error(NO_ANSWER);
  if (response.ok) return response;
  // Another tab may have paired again meanwhile.
  const isRevoked = response.status === 401 && token === localStorage.getItem(TOKEN_KEY);
  if (isRevoked) {
    localStorage.removeItem(TOKEN_KEY);
    // The browser tells only the other tabs.
    dispatchEvent(new StorageEvent("storage"));
  }
  throw new Error(await response.text());
}
