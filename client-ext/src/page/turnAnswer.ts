import { type Agent, targetOf } from "../agentList";
import { button } from "./buttons";
import { type Child, h } from "./dom";

/** One short line is neither cut by the server nor by the narrowest card. */
const FITS = /^.{0,80}$/;

/** The end of a finished turn's answer, or all of it once expanded. */
export function turnAnswer(agent: Agent, whole: string | null): Child[] {
  if (!agent.answer) return [];
  if (FITS.test(agent.answer)) return [h("blockquote.answer", {}, agent.answer)];
  const label = whole === null ? "Show Whole Answer" : "Show Less";
  const intent = { command: "toggleAnswer", target: targetOf(agent) } as const;
  return [
    whole === null
      ? h("blockquote.answer", {}, agent.answer)
      : h("blockquote.answer.whole", { tabindex: "0" }, whole),
    h("div.tools.expand", {}, button("link", intent, `${label}: ${agent.name}`, label)),
  ];
}
