import type { Intent } from "../cardMessages";
import { type Agent, targetOf } from "../agentList";
import { counted } from "../wording";
import { button } from "./buttons";
import { type Child, h } from "./dom";

/** How many tasks wait, which is next, and what it waits for. */
export function queueRows(agent: Agent): Child[] {
  if (!agent.queue) return [];
  const { length, next, reason, stopped } = agent.queue;
  const act = (command: Intent["command"], label: string) =>
    button("link", { command, target: targetOf(agent) }, `${label}: ${agent.name}`, label);
  return [
    h(
      "div.tools.queue",
      {},
      h("span", { title: reason ?? "" }, `${counted(length, "task")} queued`),
      act("queueTask", "Add"),
      act("editQueue", "Edit"),
      stopped && act("resumeQueue", "Resume Queue"),
    ),
    h("p.vitals", {}, `Next: ${next}`),
    stopped && reason && h("p.notice", {}, reason),
  ];
}
