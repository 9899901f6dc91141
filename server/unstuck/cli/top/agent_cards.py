"""The live list of agents, the selection, and how they are laid out on a page."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from unstuck.cli.drawing import wording
from unstuck.cli.drawing.cards import card
from unstuck.cli.drawing.lines import Line, Style, joined, spread
from unstuck.cli.drawing.quotas import quota_lines
from unstuck.text.counting import counted

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Notification, Snapshot

_URGENCY = ("prompt", "error", "stalled", "done")
_WIDEST_CARD = 120
_NO_AGENTS = f"  No agents yet. Start one in another terminal with {wording.EXAMPLE_RUN}."


class AgentCards:
    def __init__(self) -> None:
        self.paused = False
        self._agents: dict[str, Snapshot] = {}
        self._selected_id: str | None = None
        self._first_shown = 0
        self._ticked: dict[str, set[str]] = {}

    @property
    def agents(self) -> list[Snapshot]:
        return sorted(self._agents.values(), key=_rank)

    @property
    def selected(self) -> Snapshot | None:
        """The selection stays with its agent when the order changes."""
        if self._selected_id not in self._agents:
            self._selected_id = next((agent["agentId"] for agent in self.agents), None)
        return self._agents[self._selected_id] if self._selected_id else None

    def load(self, agents: Sequence[Snapshot], *, paused: bool) -> None:
        self._agents, self.paused = {agent["agentId"]: agent for agent in agents}, paused

    def update(self, message: Notification) -> None:
        if message["method"] == "agent/stateChanged":
            self._agents[message["params"]["agentId"]] = message["params"]["snapshot"]
        elif message["method"] == "agent/removed":
            self._agents.pop(message["params"]["agentId"], None)
        elif message["method"] == "server/changed":
            self.paused = message["params"]["paused"]

    def select(self, agent_id: str | None) -> None:
        self._selected_id = agent_id

    def move(self, step: int) -> None:
        if selected := self.selected:
            agents = self.agents
            self._selected_id = agents[(agents.index(selected) + step) % len(agents)]["agentId"]

    def ticked(self, agent: Snapshot) -> set[str]:
        """The agent's boxes that are ticked in `top`. Nothing is typed until they are sent."""
        prompt = agent["prompt"]
        if not (prompt and prompt["multiSelect"]):
            return set()
        boxes = (each for each in prompt["options"] if each["checked"] and not each["takesText"])
        return self._ticked.setdefault(prompt["id"], {each["id"] for each in boxes})

    def header(self, width: int) -> Line:
        count = len(self._agents)
        need_attention = sum(agent["attention"] in _URGENCY[:-1] for agent in self._agents.values())
        parts = [
            Line(counted(count, "agent")),
            Line(
                f"{need_attention} need{'s' if need_attention == 1 else ''} you"
                if need_attention
                else "",
                Style.YELLOW,
            ),
            Line("automation is paused" if self.paused else "", Style.RED),
        ]
        title = Line(" Unstuck  ", Style.BOLD) + joined(Line(" · ", Style.DIM), parts)
        selected = self.selected
        place = f"{self.agents.index(selected) + 1}/{count} " if selected else ""
        return spread(title, Line(place, Style.DIM), min(width, _WIDEST_CARD))

    def quotas(self, now: float) -> list[Line]:
        told = (agent["quota"] for agent in self._agents.values())
        return [Line(" ") + line for line in quota_lines(told, now)]

    def lines(self, width: int, height: int, now: float) -> tuple[list[Line], list[Line]]:
        """The lines to show, scrolled so that the selected card is whole, and that card."""
        selected, agents = self.selected, self.agents
        if selected is None:
            return [Line(), Line(_NO_AGENTS, Style.DIM)], []

        def drawn(agent: Snapshot) -> list[Line]:
            chosen = agent is selected
            wide, ticked = min(width, _WIDEST_CARD), self.ticked(agent)
            return card(agent, wide, now, selected=chosen, tallest=height, ticked=ticked)

        at = agents.index(selected)
        lines = selected_card = drawn(selected)
        self._first_shown = min(self._first_shown, at)
        for index in reversed(range(self._first_shown, at)):
            above = drawn(agents[index])
            if len(above) + len(lines) > height:
                self._first_shown = index + 1
                break
            lines = above + lines
        for agent in agents[at + 1 :]:
            if len(lines) >= height:
                break
            lines = lines + drawn(agent)
        return lines[:height], selected_card


def _rank(agent: Snapshot) -> tuple[int, bool]:
    attention = agent["attention"]
    urgency = _URGENCY.index(attention) if attention in _URGENCY else len(_URGENCY)
    return urgency, agent["exitCode"] is not None
