/** The page inside the side view: draws the state that the extension posts, and posts clicks back. */

import type { CardState, FromPage, PageState } from "../cardMessages";
import { button } from "./buttons";
import { Deck } from "./deck";
import { type Child, h } from "./dom";
import { quotaLines } from "./quotas";
import { resumableList } from "./resumable";
import { listen, redraw, reveal, TICK_MS } from "./surface";

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void };

const extension = acquireVsCodeApi();
const root = document.querySelector("main") ?? document.body;
const deck = new Deck();
let state: PageState | undefined;
let cards: CardState[] = [];
let clockOffset = 0;

addEventListener("message", ({ data }: MessageEvent<PageState>) => {
  // It leaves once this handler has drawn the state, even if that fails.
  queueMicrotask(() => extension.postMessage("drawn"));
  state = data;
  const known = new Map(cards.map((each) => [each.agent.agentId, each]));
  cards = data.cards.flatMap((each) => (typeof each === "string" ? (known.get(each) ?? []) : each));
  clockOffset = data.now - Date.now();
  render();
  if (data.reveal) reveal(root, data.reveal);
});
listen(root, (intent) => extension.postMessage(intent));
setInterval(render, TICK_MS);
extension.postMessage("ready");

function render(): void {
  if (state) redraw(root, content(state, Date.now() + clockOffset));
  deck.endRedraw();
}

function content({ resumable, outage, paused, shared }: PageState, now: number): Child[] {
  if (outage) {
    const retry = button("primary", { command: "connect" }, "Start the server", "Try Again");
    return [
      h("div.welcome", { role: "status" }, h("p", {}, outage.text), outage.canRetry && retry),
      // The cards stay, with what is being typed in them.
      ...cards.map((each) => deck.card(each, true, now)),
    ];
  }
  const resume = button("link", { command: "unpause" }, "Resume all automation", "Resume");
  const lifetime = shared ? "keep running after this window closes" : "end when this window closes";
  return [
    paused && h("p.banner", { role: "status" }, "All automation is paused. ", resume),
    ...quotaLines(cards, now),
    ...cards.map((each) => deck.card(each, false, now)),
    resumableList(resumable),
    cards.length > 0 ? h("footer", {}, `Agents ${lifetime}.`) : welcome(),
  ];
}

function welcome(): HTMLElement {
  return h(
    "div.welcome",
    {},
    h(
      "p",
      {},
      "Run Claude Code, Codex, Gemini CLI or any command, and see here when it needs you.",
    ),
    button("primary", { command: "start" }, "Start an agent", "Start Agent"),
  );
}
