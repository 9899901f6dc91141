/** Carries out what is pressed on a card, and keeps what has been typed there. */

import { type Agent, offerOf, promptKey, type Target } from "../agentList";
import type { CardState, Composer, Intent } from "../cardMessages";
import { type Child, h } from "../page/dom";
import { withCode } from "../page/lines";
import type { Offer } from "../protocol";
import { messageOf } from "../text";
import { requestOf } from "../wording";
import { call, isPaired } from "./api";
import { announce, control, tell } from "./controls";
import type { Feed } from "./feed";
import { changeBody, patchBody, screenBody } from "./reading";
import type { Sheet } from "./sheet";

const SCREEN_REFRESH_MS = 1000;

export class Desk {
  private readonly drafts = new Map<string, Target>();
  private readonly composers = new Map<string, Composer & { target: Target }>();
  private readonly answering = new Set<string>();
  private readonly wholeAnswers = new Map<string, { tail: string | null; whole: string | null }>();

  constructor(
    private readonly feed: Feed,
    private readonly sheet: Sheet,
    private readonly show: (agentId?: string) => void,
  ) {}

  get isClear(): boolean {
    return this.drafts.size + this.composers.size + this.answering.size === 0;
  }

  stateOf(agent: Agent): CardState {
    const expanded = this.wholeAnswers.get(agent.agentId);
    return {
      surface: "browser",
      agent,
      actions: [],
      wholeAnswer: expanded?.tail === agent.answer ? expanded.whole : null,
      draft: this.drafts.get(promptKey(agent))?.text ?? "",
      isAnswering: this.answering.has(promptKey(agent)),
      composer: this.composers.get(agent.agentId) ?? null,
    };
  }

  /** Gives back what was typed for a prompt or an agent that has gone. */
  review(): void {
    const giveBack = (text = "") => text.trim() && tell("What you typed was not sent.", text);
    for (const [key, target] of this.drafts) {
      if (this.isPending(target) || this.answering.has(key)) continue;
      this.drafts.delete(key);
      giveBack(target.text);
    }
    for (const [agentId, { target, offerId, text, isSending }] of this.composers) {
      const agent = this.feed.find(target);
      if (isSending || (agent && offerOf(agent, offerId))) continue;
      this.composers.delete(agentId);
      giveBack(text);
    }
  }

  async carryOut({ command, target }: Intent): Promise<void> {
    const agent = typeof target === "object" && this.feed.find(target);
    if (!agent) return;
    const { prompt, name } = agent;
    const read = (title: string, body: Child[]) =>
      this.sheet.open({ title, body, isCurrent: () => this.isPending(target) });
    const change = prompt?.changes.find(({ path }) => path === target.path);
    if (command === "draft") await this.note(agent, target);
    else if (command === "closeComposer") this.composers.delete(agent.agentId);
    else if (command === "show") await this.watch(agent, target);
    else if (command === "toggleAnswer") await this.toggleAnswer(agent);
    else if (command === "showPlan") read(`Plan of ${name}`, [h("pre", {}, prompt?.plan)]);
    else if (command === "showChange" && change) read(change.path, changeBody(change));
    else if (target.offer) await this.accept(agent, target, target.offer);
  }

  private isPending(target: Target): boolean {
    const agent = this.feed.find(target);
    return agent !== undefined && promptKey(agent) === promptKey(target);
  }

  private async note(agent: Agent, target: Target): Promise<void> {
    const composer = this.composers.get(agent.agentId);
    if (target.offer && composer) {
      composer.text = target.text ?? "";
    } else if (!target.offer) {
      const isFirst = !this.drafts.has(promptKey(target));
      this.drafts.set(promptKey(target), target);
      if (isFirst && offerOf(agent, "cancelCountdown")) await tap(target, "cancelCountdown");
    }
  }

  private async accept(agent: Agent, target: Target, offer: Offer): Promise<void> {
    if (offer.id === "reviewChanges") return this.showChanges(target);
    if (offer.text?.multiline) return this.compose(target, offer);
    const reason = offerOf(agent, "denyWithReason") && this.stateOf(agent).draft.trim();
    if (reason && offer.id === "deny") {
      return this.answer({ ...target, text: reason }, "denyWithReason");
    }
    // Ticks with no text are another offer's.
    const offerId = offer.id === "answer" && !target.text ? "submit" : offer.id;
    if (!offer.caution) return this.answer(target, offerId);
    const isForPrompt = "promptId" in offer.params;
    this.sheet.open({
      title: `${agent.name}: ${offer.label}?`,
      body: [
        isForPrompt && agent.prompt && h("pre", {}, agent.prompt.plan ?? requestOf(agent.prompt)),
        h("p.notice", {}, ...withCode(offer.caution)),
      ],
      isCurrent: () => {
        const now = this.feed.find(target);
        return JSON.stringify(now && offerOf(now, offer.id)) === JSON.stringify(offer);
      },
      agree: control("primary.armed", offer.label, () => {
        this.sheet.close();
        return this.answer(target, offerId, { confirmed: true });
      }),
    });
  }

  private async answer(target: Target, offerId: string, more = {}): Promise<void> {
    const key = promptKey(target);
    this.answering.add(key);
    this.show();
    try {
      await tap(target, offerId, { text: target.text, optionIds: target.optionIds, ...more });
      if (target.text) this.drafts.delete(key);
      announce(`${target.offer?.label ?? ""}: done`);
    } finally {
      this.answering.delete(key);
    }
  }

  private async compose(target: Target, { id: offerId }: Offer): Promise<void> {
    const { agentId, text } = target;
    const fresh = { offerId, title: "Queue Task", text: "", failure: null, isSending: false };
    const composer = this.composers.get(agentId) ?? { ...fresh, target };
    this.composers.set(agentId, composer);
    if (text === undefined) {
      this.show(agentId);
      return;
    }
    Object.assign(composer, { text, failure: null, isSending: true });
    this.show();
    try {
      await tap(target, offerId, { text });
      this.composers.delete(agentId);
      announce("The task is queued");
    } catch (error) {
      Object.assign(composer, { failure: messageOf(error), isSending: false });
    }
  }

  private async showChanges(target: Target): Promise<void> {
    const diff = await tap(target, "reviewChanges");
    if (!diff) return;
    this.sheet.open({
      title: `Changes in ${diff.title}`,
      body: patchBody(diff),
      isCurrent: isPaired,
    });
  }

  private async toggleAnswer(agent: Agent): Promise<void> {
    const { generation, agentId, answer } = agent;
    const isExpanded = this.stateOf(agent).wholeAnswer !== null;
    const view = isExpanded ? null : await call("view", { generation, agentId });
    this.wholeAnswers.set(agentId, {
      tail: answer,
      whole: view && (view.turns[0]?.answer ?? answer),
    });
  }

  private async watch(agent: Agent, target: Target): Promise<void> {
    const { generation, agentId, name } = agent;
    const look = async () => screenBody(await call("view", { generation, agentId }));
    let body = await look();
    const isCurrent = () => this.feed.find(target) !== undefined;
    const update = this.sheet.open({ title: `Screen of ${name}`, body, isCurrent });
    while (update(body)) {
      await new Promise((resolve) => setTimeout(resolve, SCREEN_REFRESH_MS));
      body = await look().catch((error: unknown) => [h("p.notice", {}, messageOf(error))]);
    }
  }
}

/** A tap names a prompt only if it answers one. Others hold whatever is asked meanwhile. */
function tap({ generation, agentId, promptId, offer }: Target, offerId: string, more = {}) {
  const named = offer && !("promptId" in offer.params) ? null : promptId;
  return call("tap", { generation, agentId, promptId: named, offerId, ...more });
}
