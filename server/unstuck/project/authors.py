"""Finds the files that changed while none of a turn's calls could have changed them."""

from __future__ import annotations

import math
import os
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from attrs import define, evolve

from unstuck.core.hooks import CallKind, HookEvent, HookKind
from unstuck.process.clock import epoch_now
from unstuck.project.arrivals import FILE_CLOCK_MS

AFTERMATH_MS = 3000
"""A formatter that the CLI runs after a call writes this much later."""
MOST_CALLS = 10_000
MOST_NAMED = 1000

Period = tuple[float, float]


class Periods:
    """The latest periods in which something was so, in epoch milliseconds."""

    def __init__(self) -> None:
        self.all: deque[Period] = deque(maxlen=MOST_CALLS)

    def note(self, *, is_on: bool) -> None:
        was_on = bool(self.all) and self.all[-1][1] == math.inf
        if is_on and not was_on:
            self.all.append((epoch_now(), math.inf))
        elif was_on and not is_on:
            self.all[-1] = (self.all[-1][0], epoch_now())


@define
class CallTime:
    """When a call may have written."""

    key: object
    paths: tuple[str, ...]
    """The files of an edit. Any other call may write anywhere."""
    start: float
    end: float = math.inf


class WorkTimes:
    """When an agent's commands ran, strictly enough to let it delete what they wrote."""

    def __init__(
        self, calls: Sequence[CallTime], waits: Sequence[Period], tool_runs: Sequence[Period]
    ) -> None:
        """During the `waits` it stood at a prompt. Its screen showed the `tool_runs`."""
        calls = sorted((it for it in calls if it.start < math.inf), key=lambda it: it.start)
        # A call that was denied is never heard to end, and the latest has yet to run.
        latest = [*(each.start for each in calls[1:]), -math.inf]
        self._calls = [
            evolve(call, end=end) if call.end == math.inf else call
            for call, end in zip(calls, latest, strict=False)
        ]
        self._waits, self._tool_runs = waits, tool_runs
        self._heard_from = calls[0].start - FILE_CLOCK_MS if calls else math.inf

    def was_idle(self, moment: float, path: str) -> bool:
        """Whether nothing of the agent's could have written the file then."""
        if any(start < moment < end - FILE_CLOCK_MS for start, end in self._waits):
            return True
        if moment < self._heard_from:
            # Without hooks, only the screen tells. A quick tool may run before it shows there.
            return not any(
                start - FILE_CLOCK_MS <= moment <= end + AFTERMATH_MS
                for start, end in self._tool_runs
            )
        return not any(
            it.start - FILE_CLOCK_MS <= moment <= it.end + AFTERMATH_MS * (path in it.paths)
            for it in self._calls
        )


def note_call(calls: list[CallTime], event: HookEvent, now_ms: float) -> None:
    """A call whose end is never heard lasts, and one at the limit stands for all that follow."""
    call = event.call
    key = event.call_id or (call and call.key)
    if event.kind is HookKind.CALL_ENDED:
        if running := next((it for it in calls if it.key == key and it.end == math.inf), None):
            running.end = now_ms
    elif event.kind is HookKind.CALL and call:
        if len(calls) < MOST_CALLS:
            # A read writes nothing, but shows that the CLI reports its calls.
            start = math.inf if call.kind is CallKind.READ else now_ms
            calls.append(CallTime(key, call.paths if call.kind is CallKind.EDIT else (), start))
        elif len(calls) == MOST_CALLS:
            calls.append(CallTime(object(), (), now_ms))


def by_another_hand(
    root: Path, changed: Iterable[str], calls: Sequence[CallTime]
) -> tuple[str, ...]:
    """Without a reported call nothing tells the agent's writes from others', so none is named."""
    anywhere = [each for each in calls if not each.paths]
    edits: dict[str, list[CallTime]] = {}
    for call in calls:
        for path in call.paths:
            edits.setdefault(os.path.realpath(path), []).append(call)
    found = []
    for path in sorted(changed) if calls else ():
        with suppress(OSError):
            at = (root / path).lstat().st_ctime * 1000
            possible = (*edits.get(os.path.realpath(root / path), ()), *anywhere)
            if not any(it.start - FILE_CLOCK_MS <= at <= it.end + AFTERMATH_MS for it in possible):
                found.append(path)
    return tuple(found[:MOST_NAMED])
