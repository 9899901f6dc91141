import type { Resumable } from "../protocol";
import { button } from "./buttons";
import { type Child, h } from "./dom";

/** The agents that can be brought back. */
export function resumableList(agents: Resumable[]): Child {
  if (agents.length === 0) return null;
  const all = button("link", { command: "resumeAgents" }, "Bring them all back", "Bring Back All");
  return h(
    "section.resumable",
    { "data-key": "resumable", "aria-label": "Agents that can be brought back" },
    h("header", {}, h("h2", {}, "Ended with their server"), agents.length > 1 && all),
    h("ul", {}, ...agents.map(row)),
  );
}

function row({ id, name, cwd }: Resumable): HTMLElement {
  return h(
    "li",
    { "data-key": id },
    h("span.what", { title: cwd }, h("strong", {}, name), ` in ${cwd.split("/").pop() ?? cwd}`),
    button("secondary.armed", { command: "resumeOne", target: id }, `Resume ${name}`, "Bring Back"),
    button("link.armed", { command: "forgetOne", target: id }, `Forget ${name}`, "Forget"),
  );
}
