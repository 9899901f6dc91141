import type { Intent } from "../cardMessages";
import { type Agent, ARMING_MS, offerOf, targetOf } from "../agentList";
import type { Requests } from "../protocol";
import { type Child, h } from "./dom";

const places = new WeakMap<Element, { place: string; since: number }>();

/** @param look CSS classes. With `armed`, it ignores clicks just after it has appeared or moved. */
export function button(look: string, intent: Intent, title: string, ...label: Child[]) {
  const attributes = { title, "data-key": intent.command, "data-intent": JSON.stringify(intent) };
  return h(`button.${look}`, attributes, ...label);
}

/** The button for a request, while the server offers it. */
export function offered(
  agent: Agent,
  method: keyof Requests,
  look: string,
  command: Intent["command"],
) {
  const label = offerOf(agent, method)?.label;
  return (
    label && button(look, { command, target: targetOf(agent) }, `${label}: ${agent.name}`, label)
  );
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
