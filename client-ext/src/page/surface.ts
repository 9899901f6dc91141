/** An element that holds cards, in the editor or a browser: its redraws, clicks and keys. */

import type { Intent } from "../cardMessages";
import { armSettledButtons, intentOf } from "./buttons";
import { draftOf, submitterOf, withEntries } from "./choices";
import { type Child, h, patchChildren } from "./dom";

/** Times count on and buttons settle, so a surface is redrawn this often. */
export const TICK_MS = 250;
const ARROWS: Partial<Record<string, number>> = { ArrowDown: 1, ArrowUp: -1 };

export function redraw(root: Element, content: Child[]): void {
  const focused = document.activeElement;
  patchChildren(root, h("div", {}, ...content));
  // A card loses the focus when it moves.
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus();
  armSettledButtons(root);
}

export function reveal(root: Element, agentId: string): void {
  const shown = root.querySelector<HTMLElement>(`.card[data-agent="${CSS.escape(agentId)}"]`);
  shown?.scrollIntoView({ block: "start" });
  (shown?.querySelector<HTMLElement>(".composer .field") ?? shown)?.focus();
}

export function listen(root: HTMLElement, carryOut: (intent: Intent) => void): void {
  const press = (target: EventTarget | null) => {
    const pressed = target instanceof Element && target.closest("button");
    const intent = pressed && intentOf(pressed);
    const filled = intent && withEntries(intent, pressed);
    if (filled) carryOut(filled);
  };
  root.addEventListener("click", (event) => {
    if (isMeant(event)) press(event.target);
  });
  root.addEventListener("keydown", (event) => press(onKey(root, event)));
  root.addEventListener("input", ({ target }) => {
    const draft = draftOf(target);
    if (draft) carryOut(draft);
  });
}

/** Only the pointer can hit a button that has moved under it. The focus stays with its prompt. */
export function isMeant({ target, detail }: MouseEvent): boolean {
  const isByKey = detail === 0;
  return target instanceof Element && (isByKey || !target.closest("[aria-disabled=true]"));
}

/**
 * The arrows move between cards, Enter shows a card's terminal, and Tab reaches its buttons.
 * @returns The button that the key stands for.
 */
function onKey(root: Element, event: KeyboardEvent): Element | null {
  const isEnter = event.key === "Enter" && !event.isComposing && !event.shiftKey;
  const cards = Array.from(root.querySelectorAll<HTMLElement>(".card"));
  const index = cards.findIndex((each) => each === event.target);
  const step = index >= 0 && ARROWS[event.key];
  const button = isEnter && (cards[index]?.querySelector(".name") ?? submitterOf(event.target));
  if (step || button) event.preventDefault();
  if (step) cards[index + step]?.focus();
  return button || null;
}
