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

/** Disables buttons that have just moved, so that a click can't hit the wrong card. */
export function armSettledButtons(root: Element): void {
  const now = performance.now();
  for (const each of Array.from(root.querySelectorAll("button.armed"))) {
    const { x, y } = each.getBoundingClientRect();
    const place = `${Math.round(x + scrollX)} ${Math.round(y + scrollY)}`;
    const known = places.get(each);
    const since = known?.place === place ? known.since : now;
    places.set(each, { place, since });
    each.ariaDisabled = String(now - since < ARMING_MS || isBusy(each));
  }
}

function isBusy(button: Element): boolean {
  return button.closest("[aria-busy=true]") !== null;
}
