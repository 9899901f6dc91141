/** The lines that the server words for a card, each with the buttons that stand beside it. */

import type { Agent } from "../agentList";
import type { CardLine } from "../protocol";
import { lineText } from "../wording";
import { offeredIn } from "./buttons";
import { type Child, h } from "./dom";

/** These lines say too little without the word that a terminal puts before each. */
const NAMES: Partial<Record<string, string>> = {
  held: "Held: ",
  next: "Next: ",
  task: "Task ",
  running: "$ ",
  used: "Used ",
};

export function isAboutPrompt({ id }: CardLine): boolean {
  return ["cut", "held", "deadline"].includes(id);
}

export function cardLine(agent: Agent, line: CardLine, now: number): HTMLElement {
  const { id, tone } = line;
  return h(
    "div.line",
    { "data-key": id, "data-tone": tone },
    h(
      "p",
      { title: line.text },
      NAMES[id],
      ...(id === "held" ? withCode(line.text) : [lineText(line, now)]),
    ),
    ...offeredIn(agent, id, id === "deadline" ? "secondary" : "link"),
  );
}

/** Sets what the guard quotes as code. With more backticks, some may be the command's own. */
export function withCode(text: string): Child[] {
  const parts = text.split("`");
  return parts.length === 3 ? [parts[0], h("code", {}, parts[1]), parts[2]] : [text];
}
