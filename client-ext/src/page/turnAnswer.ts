import { type Agent, targetOf } from "../agentList";
import { button } from "./buttons";
import { type Child, h } from "./dom";

/** The end of a finished turn's answer, or all of it once expanded. */
export function turnAnswer(agent: Agent, whole: string | null): Child[] {
  if (!agent.answer) return [];
  const label = whole === null ? "Show Whole Answer" : "Show Less";
  const intent = { command: "toggleAnswer", target: targetOf(agent) } as const;
  return [
    whole === null
      ? h("blockquote.answer", {}, agent.answer)
      : h("blockquote.answer.whole", { tabindex: "0" }, whole),
    h("div.tools.expand", {}, button("link", intent, `${label}: ${agent.name}`, label)),
  ];
}
