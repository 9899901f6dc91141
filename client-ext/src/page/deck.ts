import type { CardState } from "../cardMessages";
import { card } from "./card";
import { unchanged } from "./dom";

interface Drawn {
  inputs: unknown[];
  element: HTMLElement;
}

/** Builds a card only if it would differ from the last redraw's. Most of a large fleet's don't. */
export class Deck {
  private last = new Map<string, Drawn>();
  private next = new Map<string, Drawn>();

  card(state: CardState, isOutdated: boolean, now: number): Node {
    const { agent, composer, wholeAnswer } = state;
    // A card that takes input changes in more ways.
    if (agent.prompt ?? composer) return card(state, isOutdated, now);
    const seconds = Math.floor((now - agent.card.since) / 1000);
    // `agent.card` is a new object with each snapshot.
    const inputs = [agent.card, agent.name, wholeAnswer, isOutdated, seconds];
    const known = this.last.get(agent.agentId);
    const isSame = known?.inputs.every((each, index) => each === inputs[index]);
    const element = known && isSame ? known.element : card(state, isOutdated, now);
    this.next.set(agent.agentId, { inputs, element });
    return isSame ? unchanged(element) : element;
  }

  endRedraw(): void {
    [this.last, this.next] = [this.next, new Map<string, Drawn>()];
  }
}
