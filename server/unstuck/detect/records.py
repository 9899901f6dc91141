"""Corrects a reading by the CLI's own records, where two states are drawn alike."""

from __future__ import annotations

from collections.abc import Iterable

from attrs import evolve

from unstuck.core.spending import Entry
from unstuck.detect.reading import Reading
from unstuck.shapes import State

_RULE = "record"


class Records:
    def __init__(self) -> None:
        self._awaited: set[str] = set()
        """The ids of the calls whose results the model has yet to get."""
        self._has_results = False
        """The model has had them all, so a command that still shows runs in the background."""
        self._retry: tuple[str, tuple[str, ...]] | None = None
        """The error of a request that is retried unseen, and the transcript at that time."""

    def take(self, entries: Iterable[Entry], reading: Reading, *, command_runs: bool) -> bool:
        """True if the screen has to be read again. `command_runs` is by the hooks."""
        for entry in entries:
            self._retry = (entry.error, reading.content) if entry.error else None
            if entry.call_made:
                self._awaited.add(entry.call_made)
                self._has_results = False
            elif entry.call_returned:
                self._awaited.discard(entry.call_returned)
                self._has_results = command_runs and not self._awaited
        return reading.rule == _RULE or self.corrected(reading) is not reading

    def note_call(self) -> None:
        """A hook tells of a call before its record has been read."""
        self._has_results = False

    def forget(self) -> None:
        """A turn has begun or ended."""
        self._awaited, self._has_results, self._retry = set(), False, None

    def corrected(self, reading: Reading) -> Reading:
        if self._retry:
            error, content = self._retry
            if reading.state is State.THINKING and reading.content == content:
                return evolve(reading, state=State.ERROR, rule=_RULE, error=error, retrying=True)
            self._retry = None
        if self._has_results and reading.state is State.TOOL_EXECUTING:
            return evolve(reading, state=State.THINKING, rule=_RULE, tool=None)
        return reading
