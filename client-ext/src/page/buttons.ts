import type { Intent } from "../cardMessages";
import { type Agent, ARMING_MS, targetOf } from "../agentList";
import type { Offer } from "../protocol";
import { type Child, h } from "./dom";

const places = new WeakMap<Element, { place: string; since: number }>();

/** @param look CSS classes. With `armed`, it ignores clicks just after it has appeared or moved. */
export function button(look: string, intent: Intent, title: string, ...label: Child[]) {
  const key = (typeof intent.target === "object" && intent.target.offer?.id) || intent.command;
  const attributes = { title, "data-key": key, "data-intent": JSON.stringify(intent) };
  return h(`button.${look}`, attributes, ...label);
}

export function offered(agent: Agent, offer: Offer, look: string, ...label: Child[]) {
  const intent: Intent = { command: "offer", target: targetOf(agent, offer) };
  const words = label.length > 0 ? label : [offer.label];
  return button(look, intent, `${offer.label}: ${agent.name}`, ...words);
}

/** The buttons that the server puts in one row of the card. */
export function offeredIn(agent: Agent, row: string, look: string): HTMLElement[] {
  return agent.offers.filter((each) => each.row === row).map((each) => offered(agent, each, look));
}

export function intentOf(pressed: HTMLElement): Intent | undefined {
  if (!pressed.dataset.intent || isBusy(pressed)) return undefined;
  return JSON.parse(pressed.dataset.intent) as Intent;
}

/** Disables buttons that have just moved or changed, so that a click can't do the wrong thing. */
export function armSettledButtons(root: Element): void {
  const now = performance.now();
  const buttons = Array.from(root.querySelectorAll("button"));
  // All are measured before any is changed, so that the page is laid out once.
  const disabled = buttons.map((each) => String(isUnsettled(each, now) || isBusy(each)));
  buttons.forEach((each, index) => {
    if (each.ariaDisabled !== disabled[index]) each.ariaDisabled = disabled[index] ?? null;
  });
}

function isUnsettled(button: HTMLElement, now: number): boolean {
  if (!button.matches(".armed")) return false;
  const { x, y } = button.getBoundingClientRect();
  const [left, top] = button.closest(".pinned") ? [x, y] : [x + scrollX, y + scrollY];
  const place = [Math.round(left), Math.round(top), button.dataset.intent, isBusy(button)].join();
  const known = places.get(button);
  const since = known?.place === place ? known.since : now;
  places.set(button, { place, since });
  return now - since < ARMING_MS;
}

function isBusy(button: Element): boolean {
  return button.closest("[aria-busy=true]") !== null;
}
