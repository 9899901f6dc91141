"""Adds what the CLI has recorded to the turns and the total, and stops automation at a cap.

A cap is a condition and not an event: it holds for as long as a figure is at or over it.
"""

from __future__ import annotations

import shlex
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from attrs import evolve

from unstuck.core.context import Context
from unstuck.core.spending import (
    Bookmark,
    Cap,
    Entry,
    Spending,
    cap_text,
    caps_of,
    open_windows,
    tokens_of,
)
from unstuck.detect.detector import Detector
from unstuck.recover.recovery import Recovery
from unstuck.session.task_queue import TaskQueue
from unstuck.shapes import FindingKind, Mode, Outcome
from unstuck.shapes.turns import Turn
from unstuck.shapes.usage import Quota, Usage, total_of

_RESPONSES_TO_TELL = 3
"""By then a CLI has told its cost and quota if it ever will. A first turn may last all night."""
_FLAGS = {
    Cap.TOKENS: "--max-tokens",
    Cap.COST: "--max-cost-usd",
    Cap.QUOTA: "--max-quota-percent",
}


class Meter:
    def __init__(
        self, context: Context, detector: Detector, recovery: Recovery, queue: TaskQueue
    ) -> None:
        self._context, self._clock = context, context.clock
        self._log, self._findings = detector.turns.log, detector.findings
        self._recovery, self._queue = recovery, queue
        self._responses = 0
        self._was_capped = False
        """Until automation can go on again, which a pause puts off."""
        self._log.listen(self._follow_turn)
        self._findings.wait_for(self._awaited)

    def take(self, entries: Sequence[Entry], bookmark: Bookmark) -> None:
        """Each entry belongs to the last turn that began before it."""
        turns, shares = self._log.turns, defaultdict(list)
        for entry in entries:
            begun = (turn for turn in reversed(turns) if turn.started_at <= entry.at)
            if entry.usage and turns:
                shares[next(begun, turns[0]).number].append(entry.usage)
            if entry.windows:
                self._note_quota(entry)
        for number, share in shares.items():
            self._log.amend(number, partial(_with_more, share))
        total = total_of([self._context.spending.total, *(entry.usage for entry in entries)])
        self._context.spending = evolve(self._context.spending, total=total, bookmark=bookmark)
        self._responses += sum(bool(tokens_of(entry.usage)) for entry in entries)
        if self._responses >= _RESPONSES_TO_TELL:
            self._note_answered()

    def restore(self, stored: Spending) -> None:
        self._responses = 0
        is_own = stored.quota and stored.quota.cli_type == self._context.profile.name
        self._context.spending = stored if is_own else evolve(stored, quota=None)

    def note_new_cli(self) -> None:
        before = self._context.spending
        self.restore(evolve(before, bookmark=Bookmark(), answered_by=None, inherited=before.total))

    def update(self) -> None:
        context, last = self._context, self._log.turns[-1] if self._log.turns else None
        before, (context.cap, command) = context.cap, self._reached() or (None, None)
        for found in self._findings.current:
            is_latest = found.task == (last.task if last else None)
            if found.kind is FindingKind.CAP and not (found.text == context.cap and is_latest):
                self._findings.withdraw(FindingKind.CAP, task=found.task)
        if before and before != context.cap:
            self._queue.go_on_after(FindingKind.CAP)
        if context.cap:
            self._was_capped = True
            self._findings.add(FindingKind.CAP, context.cap, command=command)
            if last and last.outcome is Outcome.RUNNING and context.mode is Mode.UNATTENDED:
                context.spending = evolve(context.spending, cut_turn=last.number)
        elif self._was_capped and not context.paused:
            self._was_capped = False
            cut, context.spending = (
                context.spending.cut_turn,
                evolve(context.spending, cut_turn=None),
            )
            # A resumed agent has none of its earlier turns.
            was_cut = (last.number, last.outcome) == (cut, Outcome.INTERRUPTED) if last else cut
            self._recovery.note_cap_lifted(carry_on=bool(was_cut))

    def _awaited(self) -> str | None:
        return "Its usage is being read" if self._context.usage_reads.is_awaited else None

    def _follow_turn(self, turn: Turn) -> None:
        context = self._context
        if turn.outcome is not Outcome.RUNNING:
            context.usage_reads.note_turn_ended()
        if turn.outcome is Outcome.DONE:
            context.spending = evolve(context.spending, cut_turn=None)
            if turn.message and not context.profile.is_command(turn.message):
                self._note_answered()

    def _note_answered(self) -> None:
        context = self._context
        context.spending = evolve(context.spending, answered_by=context.profile.name)

    def _note_quota(self, entry: Entry) -> None:
        """A record may name only the window that is full."""
        spending = self._context.spending
        known = (*open_windows(spending.quota, entry.at), *entry.windows)
        windows = tuple({each.name: each for each in known}.values())
        quota = Quota(self._context.profile.name, entry.at, windows)
        if not spending.quota or spending.quota.measured_at <= entry.at:
            self._context.spending = evolve(spending, quota=quota)

    def _reached(self) -> tuple[str, str] | None:
        """Why automation must stop, and the command that lets it go on."""
        context = self._context
        should_know = context.spending.answered_by == context.profile.name
        for cap, most in caps_of(context.settings).items():
            used = self._used(cap, most)
            if used is not None and used >= most:
                text = f"It has reached its cap of {cap_text(cap, most)}"
                return text, self._command(cap, _raised(cap, used))
            # A reading that is awaited must neither raise this nor lift it.
            is_fair = context.cap or not context.usage_reads.is_awaited
            is_unreported = used in (None, _figure_in(context.spending.inherited, cap))
            if is_unreported and should_know and is_fair:
                text = (
                    f"`{cap}` can't be kept: {context.profile.title} has reported no {cap.measure}"
                )
                return text, self._command(cap, "off")
        return None

    def _used(self, cap: Cap, most: float) -> float | None:
        spending = self._context.spending
        if cap is not Cap.QUOTA:
            return _figure_in(spending.total, cap)
        if spending.quota is None:
            return None
        over = (each for each in spending.quota.windows if each.used_percent >= most)
        lasting = (
            it for it in over if not (it.resets_at and self._clock.reached_epoch(it.resets_at))
        )
        return max((each.used_percent for each in lasting), default=0)

    def _command(self, cap: Cap, value: str) -> str:
        return f"unstuck cap {shlex.quote(self._context.identity.name)} {_FLAGS[cap]} {value}"


def _figure_in(usage: Usage | None, cap: Cap) -> float | None:
    figures = {Cap.TOKENS: tokens_of(usage), Cap.COST: usage.cost_usd if usage else None}
    return figures.get(cap)


def _raised(cap: Cap, used: float) -> str:
    """A round figure well over what is used, to suggest."""
    if cap is Cap.QUOTA:
        return "100" if used < 100 else "off"
    return f"{float(f'{used * 2:.1g}'):f}".rstrip("0").rstrip(".")


def _with_more(share: Sequence[Usage], turn: Turn) -> Turn:
    return evolve(turn, usage=total_of([turn.usage, *share]))
