/** Display text for the protocol's values. */

import type { CardLine, Prompt, Snapshot, State } from "./protocol";

/** How much of a prompt's summary the status bar and a picker's row have room for. */
export const SUMMARY_CHARACTERS = 56;

export const STATES: Record<State, string> = {
  waiting: "At rest or asking",
  thinking: "Thinking",
  generating: "Generating",
  tool_executing: "Running a tool",
  compacting: "Compacting",
  error: "Error",
  stalled: "Stalled",
  idle: "Idle",
  exited: "Exited",
};

/** All that a prompt asks, for a place with room for several lines. */
export function requestOf({ needsText, summary, text }: Prompt): string {
  return needsText ? text.trim() : summary;
}

/** A question or a plan whose words and options say all. */
export function isOwnQuestion({ subject, needsText }: Prompt): boolean {
  return subject === null && !needsText;
}

export function isAnsweredOnCard({ offers }: Snapshot): boolean {
  return offers.some(({ row }) => row === "options");
}

export function lineText({ text, dueAt, at }: CardLine, now: number): string {
  if (at !== null) return `${text} at ${clock(at)}`;
  return dueAt === null ? text : `${text} in ${timeLeft(dueAt, now)}`;
}

export function clock(time: number, timeStyle: "short" | "medium" = "short"): string {
  return new Date(time).toLocaleTimeString(undefined, { timeStyle });
}

export function placeOf({ project }: Snapshot): string {
  return project.branch ? `${project.repository} (${project.branch})` : project.repository;
}

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}s`;
  if (minutes < 60) return `${minutes}m ${seconds % 60}s`;
  return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** Rounded up, so that "0s" never shows while there is still time to cancel. */
export function timeLeft(deadline: number, now: number): string {
  return duration(Math.ceil((deadline - now) / 1000) * 1000);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function countOfFiles(count: number): string {
  return count === 1 ? "1 file" : `${count.toLocaleString()} files`;
}
