/** The page that `unstuck web` serves: the cards, the report, and what stands around them. */

import { type Agent, ARMING_MS, isBlocked, promptKey } from "../agentList";
import { type Child, h } from "../page/dom";
import { listen, redraw, reveal, TICK_MS } from "../page/surface";
import { clock } from "../wording";
import { call, isPaired } from "./api";
import { announce, attempt, control, part, tell } from "./controls";
import { Deck } from "../page/deck";
import { Desk } from "./desk";
import { Feed } from "./feed";
import { pairingForm, pairThisDevice } from "./pairing";
import { report } from "./report";
import { Sheet } from "./sheet";

const GROUPS: [string, (agent: Agent) => boolean][] = [
  ["Needs you", isBlocked],
  ["Done", ({ attention }) => attention === "done"],
  ["Others", ({ attention }) => attention === null],
];

const [cards, night] = [part("#cards"), part("#night")];
const feed = new Feed(() => {
  render();
  setTimeout(render, ARMING_MS);
});
const deck = new Deck();
const sheet = new Sheet();
const desk = new Desk(feed, sheet, (agentId) => {
  render();
  if (agentId) reveal(cards, agentId);
});
/** The agent that an alert's link names, until the agents are known. */
let wanted: string | null = null;
let announced = new Set<string>();
let isPairing = false;

listen(cards, (intent) => attempt(() => desk.carryOut(intent).finally(render)));
addEventListener("hashchange", () => attempt(followLink));
addEventListener("online", wake);
// What a revoked token has shown goes at once, in every tab.
addEventListener("storage", () => render());
document.addEventListener("visibilitychange", wake);
setInterval(() => document.hidden || render(), TICK_MS);
attempt(followLink);

function wake(): void {
  feed.restart();
  render();
  if (!document.hidden) attempt(loadReport);
}

async function followLink(): Promise<void> {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const secret = fragment.get("pair");
  wanted = fragment.get("agent");
  // The secret leaves the address bar and the history, and the same alert can be followed again.
  if (secret ?? wanted) history.replaceState(null, "", location.pathname);
  if (secret) await pairWith(secret);
  render();
  await loadReport();
}

async function pairWith(secret: string): Promise<void> {
  isPairing = true;
  try {
    await pairThisDevice(secret);
    part("#messages").replaceChildren();
    feed.restart("Connecting");
  } finally {
    isPairing = false;
  }
}

function isAtReport(): boolean {
  return location.hash === "#report" && isPaired();
}

async function loadReport(): Promise<void> {
  if (!isAtReport()) return;
  const draw = (...parts: Child[]) =>
    night.replaceChildren(...(parts.filter((it) => !!it) as Node[]));
  const refresh = control("link", "Refresh", loadReport);
  draw(h("p.welcome", { role: "status" }, "Reading the report…", refresh));
  const parts = report(await call("report", undefined));
  draw(h("p.made", {}, `The last 24 hours, as of ${clock(feed.now)}`, refresh), ...parts);
}

function render(): void {
  feed.keepUp();
  const { outage, agents } = feed;
  if (feed.isUpgraded && desk.isClear) location.reload();
  desk.review();
  sheet.review(outage !== null);
  [cards.hidden, night.hidden] = [isAtReport(), !isAtReport()];
  if (!isPaired()) for (const each of [night, part("#news")]) each.replaceChildren();
  redraw(part("#top"), top());
  redraw(part("#status"), isPaired() ? banners() : []);
  redraw(cards, content());
  deck.endRedraw();
  if (outage !== null) return;
  announcePrompts();
  if (wanted === null) return;
  if (agents.some(({ agentId }) => agentId === wanted)) reveal(cards, wanted);
  else tell("The agent of that alert has gone.");
  wanted = null;
}

function top(): Child[] {
  const title = h("h1", {}, h("span.logo", {}), h("span.product", {}, "Unstuck"));
  if (!isPaired()) return [title];
  const { paused, agents, outage } = feed;
  const blocked = agents.filter(isBlocked).length;
  const count = blocked > 0 && h("span.count", { title: "Agents that need you" }, String(blocked));
  const tab = (href: string, isCurrent: boolean, ...label: Child[]) =>
    h("a", { href, "aria-current": isCurrent ? "page" : "false" }, ...label);
  const pause = control("secondary.armed", paused ? "Resume" : "Pause", () =>
    call("pause", { paused: !paused }),
  );
  pause.title = `${paused ? "Resume" : "Pause"} all automation`;
  pause.ariaBusy = String(outage !== null);
  const tabs = [tab("#", !isAtReport(), "Agents", count), tab("#report", isAtReport(), "Report")];
  return [title, h("nav", {}, ...tabs), pause];
}

function banners(): Child[] {
  const { outage, rightAt, paused } = feed;
  if (outage === null) return [paused && h("p.banner", {}, "All automation is paused.")];
  const since = rightAt !== null && h("strong", {}, `Out of date since ${clock(rightAt)}. `);
  return [h("p.banner.outage", {}, since, `${outage}.`)];
}

function content(): Child[] {
  if (!isPaired()) return [!isPairing && pairingForm(pairWith)];
  const { agents, outage, now } = feed;
  if (agents.length === 0) return [outage === null && noAgents()];
  // Headings and cards are siblings, so that a card keeps its nodes when it changes its group.
  return GROUPS.flatMap(([title, belongs]) => {
    const members = agents.filter(belongs);
    const isCalm = !agents.some(isBlocked) && belongs === isBlocked;
    return [
      isCalm && h("p.calm", {}, "Nothing needs you."),
      members.length > 0 && h("p.group", { "data-key": title }, title),
      ...members.map((agent) => deck.card(desk.stateOf(agent), outage !== null, now)),
    ];
  });
}

function noAgents(): HTMLElement {
  const how = ["Start one with ", h("code", {}, "unstuck run"), "."];
  return h("section.welcome", {}, h("h2", {}, "No agent is running"), h("p", {}, ...how));
}

function announcePrompts(): void {
  const blocked = feed.agents.filter(isBlocked);
  const fresh = blocked.filter((agent) => !announced.has(promptKey(agent)));
  announced = new Set(blocked.map(promptKey));
  if (fresh.length > 0) announce(fresh.map((it) => `${it.name}: ${it.card.state}.`).join(" "));
}
