import type { Intent } from "../cardMessages";
import { type Agent, targetOf } from "../agentList";
import { countOfFiles } from "../wording";
import { button } from "./buttons";
import { type Child, h } from "./dom";

/** What the last task did to the project's files. */
export function turnChanges(agent: Agent): Child {
  const { changes } = agent;
  if (!changes?.files) return null;
  const { task, files, added, removed, undone } = changes;
  const act = (command: Intent["command"], label: string) =>
    button("link", { command, target: targetOf(agent) }, `${label}: ${agent.name}`, label);
  const summary = `Task ${task}: ${countOfFiles(files)}, +${added} −${removed}`;
  return h(
    "div.tools.turn-changes",
    {},
    h("span", {}, undone ? `${summary}, undone` : summary),
    act("reviewChanges", "Review Changes"),
    undone ? act("redo", "Redo") : act("undo", "Undo"),
  );
}
