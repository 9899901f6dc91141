/** The agents as the server last told of them, and whether that can still be believed. */

import { type Agent, arrange, type Target } from "../agentList";
import type { Snapshot } from "../protocol";
import { messageOf } from "../text";
import { isPaired, open } from "./api";

/** News comes every two seconds at least. */
const SILENCE_MS = 5000;
const RETRY_MS = 1000;

interface News {
  now: number;
  /** Changes when Unstuck has been upgraded. */
  build: string;
  generation: number;
  paused: boolean;
  outage: string | null;
  whole: boolean;
  agents: Snapshot[];
  removed: string[];
}

export class Feed {
  agents: Agent[] = [];
  paused = false;
  /** When the agents were last known to be right, by this device's clock. */
  rightAt: number | null = null;
  isUpgraded = false;
  private readonly known = new Map<string, Agent>();
  private build: string | undefined;
  private cause: string | null = "Connecting";
  private heardAt = 0;
  private clockOffset = 0;
  private stream: AbortController | undefined;

  /** @param onChange Is called for what can't wait until the next redraw. */
  constructor(private readonly onChange: () => void) {}

  /** The server's clock. */
  get now(): number {
    return Date.now() + this.clockOffset;
  }

  /** Why the agents may be out of date. */
  get outage(): string | null {
    return this.cause ?? (this.silentMs > SILENCE_MS ? "The connection is silent" : null);
  }

  find({ generation, agentId }: Target): Agent | undefined {
    return this.agents.find((each) => each.generation === generation && each.agentId === agentId);
  }

  /** Call it often. It connects when there is no stream, or only a silent one. */
  keepUp(): void {
    if (!isPaired()) this.forget();
    else if (!document.hidden && this.silentMs > (this.stream ? SILENCE_MS : RETRY_MS)) {
      this.restart(this.outage ?? "Connecting");
    }
  }

  /** A hidden tab has no stream: phones suspend it, and a browser opens only six to one host. */
  restart(cause = "Catching up"): void {
    this.stream?.abort();
    this.stream = undefined;
    this.cause = cause;
    this.heardAt = Date.now();
    if (!document.hidden && isPaired()) void this.follow((this.stream = new AbortController()));
  }

  private get gist(): string {
    const needs = this.agents.map(({ agentId, attention, prompt }) => [
      agentId,
      attention,
      prompt?.id,
    ]);
    return [this.cause, this.paused, needs].join();
  }

  private get silentMs(): number {
    return Math.abs(Date.now() - this.heardAt);
  }

  private forget(): void {
    this.known.clear();
    this.agents = [];
    this.rightAt = null;
  }

  private async follow({ signal }: AbortController): Promise<void> {
    let cause = "The connection was lost";
    try {
      for await (const news of newsIn(await open("events", signal))) {
        // What has waited through a sleep of the device is old.
        if (signal.aborted || this.silentMs > SILENCE_MS) return;
        const before = this.gist;
        this.hear(news);
        if (this.gist !== before) this.onChange();
      }
    } catch (error) {
      if (!(error instanceof TypeError)) cause = messageOf(error);
    }
    if (signal.aborted) return;
    this.stream = undefined;
    this.cause = cause;
    this.onChange();
  }

  private hear({ now, build, generation, paused, outage, whole, agents, removed }: News): void {
    if (whole) this.known.clear();
    for (const agentId of removed) this.known.delete(agentId);
    for (const agent of agents) this.known.set(agent.agentId, { ...agent, generation });
    this.agents = arrange([...this.known.values()]);
    this.paused = paused;
    this.cause = outage;
    this.heardAt = Date.now();
    this.clockOffset = now - this.heardAt;
    this.isUpgraded = build !== (this.build ??= build);
    if (outage === null) this.rightAt = this.heardAt;
  }
}

async function* newsIn({ body }: Response): AsyncGenerator<News> {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    const events = (rest + chunk.value).split("\n\n");
    rest = events.pop() ?? "";
    for (const event of events) yield JSON.parse(event.slice("data:".length)) as News;
  }
}
