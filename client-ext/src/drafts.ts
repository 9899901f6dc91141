import { promptKey, type Target } from "./agentList";
import type { Agents } from "./agents";
import type { Server } from "./server/server";
import { inline } from "./text";
import { offerUnsent } from "./unsent";

interface Draft {
  target: Target;
  name: string;
  /** The requests that carry it and have had no answer. */
  sends: number;
}

/**
 * What a person has typed on the cards and not sent yet, so that every Deny can take it along.
 *
 * While a prompt has a draft, automation leaves it alone. If the prompt goes, the text is offered back.
 */
export class Drafts {
  private readonly drafts = new Map<string, Draft>();

  constructor(
    private readonly server: Server,
    private readonly agents: Agents,
  ) {
    agents.onDidChange(() => this.review());
  }

  /** @param target Has no text if a box was ticked, or if the text is a secret. */
  note(target: Target): void {
    const name = this.agents.find(target)?.name ?? "the agent";
    const key = promptKey(target);
    this.drafts.set(key, { sends: 0, ...this.drafts.get(key), target, name });
    this.review();
  }

  textFor(target: Target): string | undefined {
    const text = this.drafts.get(promptKey(target))?.target.text;
    return text?.trim() ? text : undefined;
  }

  /** Drops the draft once the request that carries it has succeeded. */
  async sendWith(target: Target, request: Promise<unknown>): Promise<void> {
    const key = promptKey(target);
    const count = (step: number) => {
      const draft = this.drafts.get(key);
      if (draft) draft.sends += step;
    };
    count(1);
    try {
      await request;
      this.drafts.delete(key);
    } finally {
      count(-1);
      this.review();
    }
  }

  private review(): void {
    for (const [key, { target, name, sends }] of this.drafts) {
      if (sends > 0) continue;
      const { agentId, promptId } = target;
      const agent = this.agents.find(target);
      if (agent?.prompt?.id !== promptId) {
        const text = this.textFor(target);
        this.drafts.delete(key);
        if (text) offerUnsent(`What you typed for ${inline(name, 60)} was not sent.`, text);
      } else if (agent.approval.deadline !== null) {
        // If this fails, the prompt or the server has gone, and the next change tells of that.
        this.server.request("agent/cancelCountdown", { agentId, promptId }).catch(() => undefined);
      }
    }
  }
}
