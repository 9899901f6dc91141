/** The page's own buttons and messages. Those of a card carry an intent instead. */

import { h } from "../page/dom";
import { isMeant } from "../page/surface";
import { messageOf, visible } from "../text";

export function part(selector: string): HTMLElement {
  const found = document.querySelector<HTMLElement>(selector);
  if (!found) throw new Error(`The page has no ${selector}`);
  return found;
}

/** A redraw keeps the first `onPress` for as long as the label stays. */
export function control(look: string, label: string, onPress: () => unknown): HTMLElement {
  const button = h(`button.${look}`, { "data-key": label }, label);
  button.addEventListener("click", (event) => {
    if (isMeant(event) && !button.closest("[aria-busy=true]")) attempt(onPress);
  });
  return button;
}

export function attempt(work: () => unknown): void {
  new Promise((resolve) => resolve(work())).catch((error: unknown) => tell(messageOf(error)));
}

/** A message that stays until it is dismissed, since it may hold what a person has typed. */
export function tell(message: string, quote?: string): void {
  const shown = Array.from(part("#messages").children);
  shown.find((each) => each.firstChild?.textContent === visible(message) && !quote)?.remove();
  const dismiss = control("link", "Dismiss", () => box.remove());
  const box = h("div", {}, h("p", {}, message), quote && h("blockquote", {}, quote), dismiss);
  part("#messages").append(box);
}

/** Only a screen reader says it. */
export function announce(message: string): void {
  part("#news").textContent = visible(message);
}
