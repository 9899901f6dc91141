"""Where the demo's story is shown: live on a terminal, or as plain lines for a pipe or a log."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from unstuck.cli.client.connection import Connection, result_of
from unstuck.cli.client.lookup import id_of
from unstuck.cli.console.console import Console
from unstuck.cli.console.widgets import Page
from unstuck.cli.drawing import actions, wording
from unstuck.cli.drawing.cards import card, framed
from unstuck.cli.drawing.lines import Line, Style, print_lines
from unstuck.errors import Code, UnstuckError

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Action, Notification, Reply, Snapshot

WIDTH = 80
_TIMEOUT_SECONDS = 60
_INVITATION_SECONDS = 8
_FRAME_SECONDS = 0.1
_FRAME_AND_FOOT_ROWS = 3


class Stage(ABC):
    def __init__(self, connection: Connection, agent: Snapshot) -> None:
        self.agent = agent
        self.actions: list[Action] = []
        self._connection = connection
        self._results: dict[int | None, Reply] = {}
        connection.listener = self._on_message

    @abstractmethod
    def narrate(self, title: str, text: str) -> None: ...

    @abstractmethod
    def invite(self, key: str, request: str, text: str) -> None:
        """Return when the person has pressed the key, or the demo goes on without them."""

    @abstractmethod
    def linger(self, seconds: float) -> None:
        """Give a person who watches time to read."""

    def ask(self, method: str, params: Mapping[str, object]) -> None:
        request = self._connection.request(method, {**id_of(self.agent), **params})
        self.wait_until(lambda _: request in self._results)
        result_of(self._results.pop(request))

    def await_action(self, action: str, actor: str) -> None:
        self.wait_until(
            lambda _: any(
                (each["action"], each["actor"]) == (action, actor) for each in self.actions
            )
        )

    def wait_until(self, holds: Callable[[Snapshot], object]) -> None:
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        self._connection.dispatch()
        while not holds(self.agent):
            if time.monotonic() > deadline or self.agent["exitCode"] is not None:
                cause = f"the demo can't go on: {wording.summary(self.agent)}"
                raise UnstuckError(Code.TIMED_OUT, cause)
            self._tick()

    @abstractmethod
    def _tick(self) -> None: ...

    def _on_message(self, message: Notification | Reply) -> None:
        if "method" in message:
            self._follow(message)
        elif "id" in message:
            self._results[message["id"]] = message

    def _follow(self, message: Notification) -> None:
        if message["method"] == "agent/stateChanged":
            self.agent = message["params"]["snapshot"]
        elif message["method"] == "agent/action":
            self.actions.append(message["params"])


class PlainStage(Stage):
    def __init__(self, connection: Connection, agent: Snapshot) -> None:
        super().__init__(connection, agent)
        self._started = wording.now_ms()
        self._state = ""
        self._highlight: object = None

    def narrate(self, title: str, text: str) -> None:
        print_lines([Line(), Line(f"{title}. ", Style.BOLD) + text])

    def invite(self, key: str, request: str, text: str) -> None:
        self._log(Line(f"{text} The demo will {request}."))

    def linger(self, seconds: float) -> None:
        """Plain lines stay, so they need no pause."""

    def _tick(self) -> None:
        self._connection.receive_within(1)
        self._connection.dispatch()

    def _follow(self, message: Notification) -> None:
        super()._follow(message)
        if message["method"] == "agent/action":
            action = message["params"]
            by = f" by {action['actor']}" if action["keys"] else ""
            self._log(actions.verb(action) + f"{by}: " + actions.subject_and_reason(action))
        elif message["method"] == "agent/stateChanged":
            self._show_change()

    def _show_change(self) -> None:
        agent = self.agent
        indicator, _, style = wording.state_style(agent["activity"]["state"])
        if (state := f"{indicator} {wording.doing(agent)}") != self._state:
            self._state = state
            self._log(Line(state, style))
        highlight = _highlight_of(agent)
        if highlight and highlight != self._highlight:
            self._highlight = highlight
            drawn = card(agent, WIDTH - 8, wording.now_ms(), selected=True, tallest=WIDTH)
            print_lines(Line(" " * 8) + line for line in drawn)

    def _log(self, line: Line) -> None:
        seconds = (wording.now_ms() - self._started) / 1000
        print_lines([Line(f"{seconds:5.1f}s  ", Style.DIM) + line])


class LiveStage(Stage):
    def __init__(self, connection: Connection, agent: Snapshot, console: Console) -> None:
        super().__init__(connection, agent)
        self._console, self._page = console, Page()
        self._title, self._text, self._invitation = "", "", Line()
        self._pressed: set[str] = set()

    def narrate(self, title: str, text: str) -> None:
        self._title, self._text = title, text

    def invite(self, key: str, request: str, text: str) -> None:
        self._text, deadline = text, time.monotonic() + _INVITATION_SECONDS
        self._pressed.clear()
        while key not in self._pressed and (left := deadline - time.monotonic()) > 0:
            self._invitation = Line(f" Press {key} to {request} ", Style.BAR_YELLOW) + Line(
                f" or wait {int(left) + 1}s  ", Style.DIM
            )
            self._tick()
        self._invitation = Line()

    def linger(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        self.wait_until(lambda _: time.monotonic() > deadline)

    def _tick(self) -> None:
        self._draw()
        self._connection.dispatch()
        keys = self._console.wait(self._connection, _FRAME_SECONDS)
        self._pressed.update(key.name for key in keys)
        if self._pressed & {"q", "ctrl+c"}:
            raise SystemExit(0)
        if self._console.take_redraw_request():
            self._page = Page()

    def _draw(self) -> None:
        page = self._page
        width = min(page.cols, WIDTH)
        seen = self._connection.call(
            "agent/snapshot", {"agentId": self.agent["agentId"], "screen": True}
        )
        head = [
            Line(" Unstuck demo  ", Style.BOLD) + Line(self._title, Style.CYAN),
            *(Line(" ") + row for row in Line(self._text).wrapped(page.cols - 1)),
        ]
        # The card is drawn whole, and the terminal gets the rows that are left.
        drawn = card(seen, width, wording.now_ms(), selected=True, tallest=WIDTH)
        room = page.rows - len(head) - len(drawn) - _FRAME_AND_FOOT_ROWS
        rows = [Line(row.replace("\xa0", " ")) for row in (seen["screen"] or [])[-room:]]
        terminal = framed(Line("the agent's terminal", Style.DIM), rows, width, Style.DIM)
        page.draw(
            [*head, *(terminal if room > 1 else ()), *drawn],
            [Line(" ") + self._invitation + Line("q", Style.BOLD) + Line(" quits", Style.DIM)],
        )


def _highlight_of(agent: Snapshot) -> object:
    """A value that changes whenever the card should be printed again, or None."""
    if agent["prompt"]:
        return agent["prompt"]["id"] if agent["approval"]["phase"] != "prompt_detected" else None
    if agent["recommendation"]:
        return "advice"
    if agent["check"] and agent["check"]["status"] == "running":
        return agent["check"]["text"]
    return agent["answer"]
