"""An agent in the person's terminal, with the status row and the keys that `run` keeps."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from unstuck.cli.attached.bindings import Bindings, Intent, label
from unstuck.cli.attached.canvas import Canvas, room_for_agent
from unstuck.cli.attached.follower import Follower, size_of
from unstuck.cli.attached.recording import CastWriter
from unstuck.cli.attached.status import prefix_menu, status_row
from unstuck.cli.client.connection import Connection, ServerGone
from unstuck.cli.client.lookup import has_exited, id_of
from unstuck.cli.console.console import Console, terminal_size, write
from unstuck.cli.console.keys import Key
from unstuck.cli.console.widgets import Note, SecondPress
from unstuck.cli.drawing.lines import Line
from unstuck.cli.drawing.wording import now_ms, offer_of
from unstuck.errors import Code, UnstuckError

if TYPE_CHECKING:
    from unstuck.cli.client.wire import ApproveParams, Snapshot

_TICK_SECONDS = 0.1
_SIZED_ELSEWHERE = "Sized for another window; a key takes it over"


class InteractiveClient(Follower):
    def __init__(
        self,
        connection: Connection,
        console: Console,
        agent: Snapshot,
        recording: CastWriter | None,
        bindings: Bindings,
    ) -> None:
        if agent["pid"] == os.getsid(0):
            raise UnstuckError(Code.INVALID_PARAMS, f"this is {agent['name']}'s own terminal")
        super().__init__(connection, agent, recording)
        self._console, self._bindings = console, bindings
        self._canvas = Canvas(terminal_size(), size_of(agent))
        self._note = Note()
        self._second_press = SecondPress(console)
        self._detached = False
        self._row = Line()
        self._row_inputs: object = None
        self._unwritten: list[str] = []

    def follow(self, *, from_the_start: bool) -> None:
        """Returns when the agent ends or the person detaches."""
        try:
            self._unwritten.append(self._canvas.open())
            if not from_the_start:
                self._catch_up()
            self._connection.dispatch()
            while not (self.ended or self._detached):
                try:
                    self._step()
                except ServerGone:
                    self._reconnect()
        finally:
            # An agent killed by a signal had no chance to move the cursor below its output.
            clean_exit = self.agent["exitCode"] in range(128) and self._canvas.fits
            self._unwritten += [
                self._canvas.close(),
                "" if clean_exit else self._canvas.step_below(),
            ]
            with contextlib.suppress(OSError):
                self._flush()

    def show(self, data: str, *, reset: bool) -> None:
        if reset:
            self._canvas = Canvas(self._canvas.terminal_size, size_of(self.agent))
        self._unwritten.append(self._canvas.show_screen(data) if reset else self._canvas.show(data))

    def show_error(self, message: str) -> None:
        self._note.say(message)

    @property
    def _is_counting(self) -> bool:
        return bool(self.agent["approval"]["deadline"] or self.agent["recommendation"])

    def _step(self) -> None:
        console = self._console
        self._draw()
        keys = console.wait(
            self._connection, _TICK_SECONDS if self._is_counting or str(self._note) else None
        )
        if console.take_redraw_request():
            self._redraw(self._resize(), console.cursor_row())
        self._handle(keys)
        if size_of(self.agent) != self._canvas.agent_size:
            self._redraw(self._canvas.terminal_size)
        self._connection.dispatch()

    def _reconnect(self) -> None:
        seen = self.agent["prompt"]
        self._note.say("Reconnecting to the server…")
        self._draw()
        self._rejoin(lambda: self._redraw(self._resize()))
        self._note.say("")
        prompt = self.agent["prompt"]
        if prompt and prompt["id"] != (seen and seen["id"]) and self._console.drop_keys():
            self._note.say("This prompt came up meanwhile, so your last keys were not sent")

    def _catch_up(self) -> None:
        size = self._resize()
        whole = self._attach()
        self._canvas = Canvas(size, size_of(self.agent))
        self._unwritten.append(self._canvas.show_repaint(whole))
        with self._showing_failure():
            self._connection.call("agent/markSeen", {**id_of(self.agent), "answerOnly": True})
        if self._recording:
            self._recording.output(whole)

    def _redraw(self, size: tuple[int, int], cursor_row: int | None = None) -> None:
        """Draw the whole screen again, since each terminal rewraps differently on a resize."""
        whole = self._attach()
        self._canvas = Canvas(size, size_of(self.agent))
        self._unwritten = [self._canvas.show_screen(whole, cursor_row)]

    def _resize(self) -> tuple[int, int]:
        size = terminal_size()
        cols, rows = room_for_agent(*size)
        with self._showing_failure():
            self._connection.call(
                "agent/resize", {"agentId": self.agent["agentId"], "cols": cols, "rows": rows}
            )
        return size

    def _attach(self) -> str:
        self._refresh()
        return self._connection.call("agent/attach", id_of(self.agent))["data"]

    def _refresh(self) -> None:
        self._update(self._connection.call("agent/snapshot", {"agentId": self.agent["agentId"]}))

    def _draw(self) -> None:
        if self._bindings.after_prefix:
            note = prefix_menu(self._bindings.keys)
        else:
            note = str(self._note) or ("" if self._canvas.fits else _SIZED_ELSEWHERE)
        width = self._canvas.terminal_size[0]
        now = now_ms()
        # Most steps bring only output, and the row costs more to word than that does to show.
        if (inputs := (self.agent, note, width, self._is_counting and now)) != self._row_inputs:
            self._row = status_row(self.agent, self._bindings.keys, note, width, now)
            self._row_inputs = inputs
        self._unwritten.append(self._canvas.status(self._row))
        self._flush()

    def _flush(self) -> None:
        text, self._unwritten = "".join(self._unwritten), []
        write(text)

    def _handle(self, keys: Iterable[Key]) -> None:
        typed: list[str] = []
        for key in keys:
            intent = self._bindings.intent_of(key)
            if key.pressed and intent is not Intent.QUICK_FORCE:
                self._second_press.forget()
                self._note.say("")
            if key.name == "ctrl+c" and has_exited(self.agent):
                # The person won't wait for the restart.
                with self._showing_failure():
                    if self.agent["queue"]:
                        self._connection.call("agent/kill", {"agentId": self.agent["agentId"]})
                    else:
                        self._connection.call("agent/remove", {"agentId": self.agent["agentId"]})
            elif intent is Intent.TYPE:
                typed.append(key.text)
            elif intent is not Intent.NOTHING:
                self._type("".join(typed))
                typed.clear()
                self._run_intent(intent, key)
            if self._detached:
                return
        self._type("".join(typed))

    def _type(self, keys: str) -> None:
        if not keys:
            return
        self._connection.request("agent/input", {"agentId": self.agent["agentId"], "data": keys})
        self._record_keys(keys)

    def _run_intent(self, intent: Intent, key: Key) -> None:
        if intent is not Intent.QUICK_FORCE:
            self._console.consume(key)
        match intent:
            case Intent.QUICK_FORCE:
                self._quick_force(key)
            case Intent.FORCE:
                self._force()
            case Intent.MODE:
                if offer := offer_of(self.agent, "setMode"):
                    with self._showing_failure():
                        self._connection.call_any(offer["method"], offer["params"])
            case Intent.DETACH:
                self._detached = True

    def _quick_force(self, key: Key) -> None:
        # Force checks nothing, so decide on a fresh snapshot, not on the last notification.
        self._refresh()
        prompt = self.agent["prompt"]
        if self.agent["atInputBox"] and not prompt:
            self._type(key.text)
        elif prompt and prompt["guarded"] and not self._second_press.confirms(key, prompt["id"]):
            held = f"Held: {prompt['summary']} · {prompt['hold']}"
            self._note.say(f"{label(key.name)} again forces it. {held}")
        else:
            self._note.say("")
            self._force()

    def _force(self) -> None:
        prompt = self.agent["prompt"]
        params: ApproveParams = {"agentId": self.agent["agentId"], "force": True}
        if prompt and prompt["offScreen"]:
            # Name the prompt, so that the key reaches neither the next held call nor the input box.
            params = {"agentId": self.agent["agentId"], "promptId": prompt["id"]}
        with self._showing_failure():
            self._connection.call("agent/approve", params)

    @contextlib.contextmanager
    def _showing_failure(self) -> Iterator[None]:
        try:
            yield
        except ServerGone:
            raise
        except UnstuckError as error:
            self.show_error(str(error))
