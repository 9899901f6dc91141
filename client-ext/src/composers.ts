import * as vscode from "vscode";
import { type Agent, offerOf, type Target } from "./agentList";
import type { Agents } from "./agents";
import type { Composer } from "./cardMessages";
import { inline, messageOf } from "./text";
import { offerUnsent } from "./unsent";

/**
 * The messages and tasks that are being written, one on each card.
 *
 * They are written on the card, because VS Code's input box turns a line break into a space.
 */
export class Composers {
  private readonly open = new Map<string, Composer & { target: Target; name: string }>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly agents: Agents) {
    agents.onDidChange(() => this.review());
  }

  of({ agentId }: Agent): Composer | null {
    return this.open.get(agentId) ?? null;
  }

  /** What was written for the card's other offer is kept. */
  begin({ agentId, name }: Agent, target: Target, offerId: string, title: string): void {
    const text = this.open.get(agentId)?.text ?? "";
    this.open.set(agentId, { offerId, title, text, failure: null, isSending: false, target, name });
    this.changed.fire();
  }

  note({ agentId, text = "" }: Target): void {
    const composer = this.open.get(agentId);
    if (composer) composer.text = text;
  }

  close({ agentId }: Target): void {
    this.open.delete(agentId);
  }

  /** The text stays, with the cause, unless the request succeeds. */
  async send(target: Target, request: () => Promise<unknown>): Promise<void> {
    const composer = this.open.get(target.agentId);
    if (!composer || composer.isSending) return;
    Object.assign(composer, { text: target.text, failure: null, isSending: true });
    this.changed.fire();
    try {
      await request();
      this.close(target);
    } catch (error) {
      Object.assign(composer, { failure: messageOf(error), isSending: false });
      this.review();
    }
    this.changed.fire();
  }

  private review(): void {
    for (const { target, offerId, name, text, isSending } of this.open.values()) {
      const agent = this.agents.find(target);
      if (isSending || (agent && offerOf(agent, offerId))) continue;
      this.close(target);
      if (text.trim()) offerUnsent(`What you typed for ${inline(name, 60)} was not sent.`, text);
    }
  }
}
