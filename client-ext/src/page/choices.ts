/** A prompt's options and fields. A redraw keeps their nodes, and so what is ticked and typed. */

import { type Agent, offerOf, type Target } from "../agentList";
import type { Intent } from "../cardMessages";
import type { Prompt, PromptOption, TextInput } from "../protocol";
import { offered } from "./buttons";
import { type Child, h } from "./dom";

export function choices(agent: Agent, prompt: Prompt, draft: string): Child {
  const { options, multiSelect, kind } = prompt;
  const items = options.flatMap((option) => {
    const pick = offerOf(agent, `option:${option.id}`);
    const control = pick
      ? offered(agent, pick, "option.armed", ...wordsOf(option))
      : multiSelect && !option.takesText && box(option);
    return control ? [h("li", { "data-key": option.id }, control)] : [];
  });
  const submit = offerOf(agent, "answer") ?? offerOf(agent, "submit");
  if (items.length === 0 && !submit) return null;
  const look = kind === "question" ? "primary" : "secondary";
  return h(
    "div.choices",
    { "data-kind": kind },
    items.length > 0 && h("ol.options", { "aria-label": "The prompt's options" }, ...items),
    submit &&
      h(
        "div.entry",
        {},
        submit.text && field(submit.text, draft),
        offered(agent, submit, `${look}.armed.submit`),
      ),
  );
}

export function field({ label, secret }: TextInput, value: string): HTMLElement {
  const type = secret ? "password" : "text";
  return h("input.field", { type, value, placeholder: label, "aria-label": label });
}

/** The button that Enter presses in a field. */
export function submitterOf(target: EventTarget | null): Element | null {
  if (!(target instanceof Element) || !target.matches(".field")) return null;
  if (target.matches("textarea") && isTouchScreen()) return null;
  return target.parentElement?.querySelector(".submit") ?? null;
}

/** Its keyboard has no Shift+Enter. */
export function isTouchScreen(): boolean {
  return matchMedia("(pointer: coarse)").matches;
}

/** Tells what a card's field now holds, after it or a check box has changed. */
export function draftOf(changed: EventTarget | null): Intent | undefined {
  const panel = changed instanceof Element && changed.closest<HTMLElement>(".prompt, .composer");
  if (!panel || !panel.dataset.target) return undefined;
  const text = panel.querySelector<HTMLInputElement>(".field:not([type=password])")?.value;
  return { command: "draft", target: { ...(JSON.parse(panel.dataset.target) as Target), text } };
}

/** Adds what is typed and ticked to a submit button's intent. Undefined if there is no answer yet. */
export function withEntries(intent: Intent, pressed: Element): Intent | undefined {
  if (!pressed.matches(".submit") || typeof intent.target !== "object") return intent;
  const input = pressed.parentElement?.querySelector<HTMLInputElement>(".field");
  const text = input?.value.trim() ? input.value : undefined;
  const boxes = pressed.closest(".choices")?.querySelectorAll<HTMLInputElement>(".tick input");
  const ticked = Array.from(boxes ?? []).filter(({ checked }) => checked);
  const optionIds = boxes?.length ? ticked.map(({ value }) => value) : undefined;
  const { offer } = intent.target;
  if ((offer?.text ?? offer?.row === "options") && !text && !optionIds) {
    input?.focus();
    return undefined;
  }
  return { ...intent, target: { ...intent.target, text, optionIds } };
}

function box(option: PromptOption): HTMLElement {
  const attributes = { type: "checkbox", value: option.id, ...(option.checked && { checked: "" }) };
  return h("label.tick", {}, h("input", attributes), h("span", {}, ...wordsOf(option)));
}

function wordsOf({ label, description }: PromptOption): Child[] {
  return [label, description && h("span.description", {}, description)];
}
