"""Counts the commands in a CLI's transcript, for an agent that has no hooks and is not asked.

A screen is only sampled, and may draw one run of a command exactly like the next. So this counts
too few runs rather than too many, and whatever it can't read starts the count again.
"""

from __future__ import annotations

from contextlib import suppress

from attrs import define

from unstuck.core.hooks import CallKind, ToolCall
from unstuck.core.saved import Trail
from unstuck.detect.circles import Circles
from unstuck.detect.reading import Reading
from unstuck.profiles.pattern import Match, Pattern, group
from unstuck.profiles.schema import Transcript
from unstuck.shapes import State
from unstuck.terminal.view import ScreenView

_MARGIN = 12
"""A command that ends this near the screen's edge may have been cut."""


@define
class _Run:
    command: str
    count: int
    """Of the calls that its entry gathers, or 0."""
    line: int
    rows: list[str]
    """From the command to the next empty row."""
    is_last: bool
    """Nothing stands under those rows."""
    has_run: bool = False


class ShownCalls:
    def __init__(self, circles: Circles) -> None:
        self._circles = circles
        self._latest: _Run | None = None
        self._reading = Reading()

    def update(self, reading: Reading, view: ScreenView, transcript: Transcript) -> None:
        old, self._reading = self._reading, reading
        starts = _runs(reading) and not _runs(old)
        if reading.input_box and (starts or reading.content != old.content):
            with suppress(TimeoutError):
                self._follow("\n".join(reading.content), view, transcript, starts=starts)

    def _follow(self, text: str, view: ScreenView, transcript: Transcript, *, starts: bool) -> None:
        found = _last_match(transcript.command, text)
        old, new = self._latest, _run_at(*found, view) if found else None
        if old and new and _is_the_same(old, new, starts=starts):
            new.has_run = old.has_run
        elif old:
            self._circles.note_shown(ToolCall(CallKind.COMMAND, "", "", "", old.command), old.rows)
        skipped = old and new and new.count > old.count + 1
        if (found and not new) or skipped or transcript.edit.search(text):
            self._circles.trail = Trail()
        self._latest = new
        if new:
            new.has_run |= _runs(self._reading)


def _runs(reading: Reading) -> bool:
    return reading.state is State.TOOL_EXECUTING and not reading.lingers


def _is_the_same(old: _Run, new: _Run, *, starts: bool) -> bool:
    """A status row that comes and goes moves the transcript by one line."""
    runs_again = starts and old.has_run and new.is_last
    alike = (old.command, old.count) == (new.command, new.count)
    return alike and new.line <= old.line + 1 and not runs_again


def _last_match(pattern: Pattern, text: str) -> tuple[Match, int] | None:
    """Also how many rows stand above the part of `text` that it was found in."""
    last, above = None, 0
    while (found := pattern.search(text)) and found[0]:
        last = found, above
        done = text.find("\n", found.end()) + 1 or len(text)
        text, above = text[done:], above + text.count("\n", 0, done)
    return last


def _run_at(found: Match, above: int, view: ScreenView) -> _Run | None:
    """None unless the whole command shows."""
    command, text = group(found, "command") or "", found.string
    row_start = text.rfind("\n", 0, found.end()) + 1
    is_cut = found.end() - row_start > view.cols - _MARGIN or "…" in command or "<<" in command
    if is_cut or not command:
        return None
    count = group(found, "count") or ""
    line = view.scrolled + above + text.count("\n", 0, row_start)
    rows, _, under = text[found.start() :].partition("\n\n")
    return _Run(command, int(count) if count.isdecimal() else 0, line, rows.split("\n"), not under)
