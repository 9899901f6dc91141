/** The page inside the side view: draws the state that the extension posts, and posts clicks back. */

import type { PageState, FromPage } from "../cardMessages";
import { armSettledButtons, button, intentOf } from "./buttons";
import { card } from "./card";
import { draftOf, submitterOf, withEntries } from "./choices";
import { type Child, h, patchChildren } from "./dom";
import { resumableList } from "./resumable";

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void };

const TICK_MS = 250;
const ARROWS: Partial<Record<string, number>> = { ArrowDown: 1, ArrowUp: -1 };

const extension = acquireVsCodeApi();
const root = document.querySelector("main") ?? document.body;
let state: PageState | undefined;
let clockOffset = 0;

addEventListener("message", ({ data }: MessageEvent<PageState>) => {
  state = data;
  clockOffset = data.now - Date.now();
  render();
  if (data.reveal) reveal(data.reveal);
});
root.addEventListener("click", onClick);
root.addEventListener("keydown", onKey);
root.addEventListener("input", onInput);
setInterval(render, TICK_MS);
extension.postMessage("ready");

function render(): void {
  if (!state) return;
  const focused = document.activeElement;
  patchChildren(root, h("main", {}, ...content(state, Date.now() + clockOffset)));
  // A card loses the focus when it moves.
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus();
  armSettledButtons(root);
}

function reveal(agentId: string): void {
  const shown = root.querySelector<HTMLElement>(`.card[data-agent="${CSS.escape(agentId)}"]`);
  shown?.scrollIntoView({ block: "start" });
  (shown?.querySelector("textarea") ?? shown)?.focus();
}

function content({ cards, resumable, outage, paused, shared }: PageState, now: number): Child[] {
  if (outage) {
    const retry = button("primary", { command: "connect" }, "Start the server", "Try Again");
    return [
      h("div.welcome", { role: "status" }, h("p", {}, outage.text), outage.canRetry && retry),
      // The cards stay, with what is being typed in them.
      ...cards.map((each) => card(each, true, now)),
    ];
  }
  const resume = button("link", { command: "unpause" }, "Resume all automation", "Resume");
  const lifetime = shared ? "keep running after this window closes" : "end when this window closes";
  return [
    paused && h("p.banner", { role: "status" }, "All automation is paused. ", resume),
    ...cards.map((each) => card(each, false, now)),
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

/** Only the pointer can hit a button that has moved under it. The focus stays with its prompt. */
function onClick({ target, detail }: MouseEvent): void {
  if (!(target instanceof Element)) return;
  const isByKey = detail === 0;
  if (isByKey || !target.closest("[aria-disabled=true]")) press(target);
}

function press(target: EventTarget | null): void {
  const pressed = target instanceof Element && target.closest("button");
  const intent = pressed && intentOf(pressed);
  const message = intent && withEntries(intent, pressed);
  if (message) extension.postMessage(message);
}

function onInput({ target }: Event): void {
  const draft = draftOf(target);
  if (draft) extension.postMessage(draft);
}

/** The arrows move between cards, Enter shows a card's terminal, and Tab reaches its buttons. */
function onKey(event: KeyboardEvent): void {
  const submitter = event.key === "Enter" && submitterOf(event.target);
  if (submitter && !event.isComposing && !event.shiftKey) {
    event.preventDefault();
    press(submitter);
  }
  const cards = Array.from(root.querySelectorAll<HTMLElement>(".card"));
  const index = cards.findIndex((each) => each === event.target);
  const step = ARROWS[event.key];
  if (index < 0) return;
  if (step) {
    event.preventDefault();
    cards[index + step]?.focus();
  } else if (event.key === "Enter") {
    press(cards[index]?.querySelector(".name") ?? null);
  }
}
