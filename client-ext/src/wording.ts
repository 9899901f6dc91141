/** Display text for the protocol's values. */

import type { HealthStatus, Mode, Prompt, PromptKind, Snapshot, State, Step } from "./protocol";

export const STATES: Record<State, string> = {
  waiting: "Waiting",
  thinking: "Thinking",
  generating: "Generating",
  tool_executing: "Running a tool",
  compacting: "Compacting",
  error: "Error",
  stalled: "Stalled",
  idle: "Idle",
  exited: "Exited",
};

export const HEALTH: Record<HealthStatus, string> = {
  healthy: "Healthy",
  degraded: "Degraded",
  self_healing: "Self-healing",
  unhealthy: "Unhealthy",
};

export const MODES: Record<Mode, { label: string; detail: string }> = {
  manual: { label: "Manual", detail: "Reports every prompt. You answer." },
  auto: { label: "Auto", detail: "Approves what the guard passes, after a countdown." },
  unattended: {
    label: "Unattended",
    detail: "Also denies held prompts in time, waits out limits and recovers from stalls.",
  },
};

/** Each follows the agent's name. */
export const ASKS: Record<PromptKind, string> = {
  command: "wants to run",
  edit: "wants to edit",
  tool: "wants to use a tool",
  confirm: "asks to confirm",
  trust: "asks to trust a folder",
  plan: "has a plan",
  question: "has a question",
  limit: "has reached a limit",
  secret: "asks for a secret",
  other: "shows a dialog",
};

/** The button that carries out a recommendation. */
export const STEPS: Record<Step, string | null> = {
  remind: "Remind Now",
  restart: "Restart Now",
  escalate: "Raise Alerts",
  none: null,
};

export function subjectOf(prompt: Prompt): string {
  return prompt.subject ?? ownQuestion(prompt) ?? prompt.text.trim();
}

/** The question, where it and the options say all. Other dialogs need the text around it. */
export function ownQuestion({ kind, question, options }: Prompt): string | null {
  return (kind === "question" || kind === "plan") && question && options.length > 0
    ? question
    : null;
}

/** For a place with room for only a few words, where a whole path would lose its file's name. */
export function titleOf(prompt: Prompt, root: string): string {
  const title = prompt.subject ?? prompt.question ?? prompt.text.trim();
  const isInside = prompt.kind === "edit" && title.startsWith(`${root}/`);
  return isInside ? title.slice(root.length + 1) : title;
}

export function isAnsweredOnCard({ options, acceptsText }: Prompt): boolean {
  return options.length > 0 || acceptsText;
}

/** An older server does not say, and refuses what it can't approve. */
export function offersApproval({ canApprove = true }: Partial<Prompt>): boolean {
  return canApprove;
}

/** An older server does not say, and sees only prompts. */
export function coverageOf({ coverage }: Partial<Snapshot["approval"]>): string {
  return coverage === "calls" ? "Guards every call" : "Guards prompts only";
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
