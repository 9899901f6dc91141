"""Decides whether an agent leaves a limit for its `fallback`, and when it comes back."""

from __future__ import annotations

import math

from unstuck.core.context import Context
from unstuck.core.handover import Contender
from unstuck.errors import UnstuckError
from unstuck.keys.keyboard import ActionRequest, Keyboard
from unstuck.recover.handover import Handover
from unstuck.shapes import Actor

LONG_WAIT_MS = 15 * 60_000
MOST_MOVES = 2
"""There and back. Without a finished turn in between, one more would be a bounce."""


class Fallback:
    def __init__(self, context: Context, keyboard: Keyboard, handover: Handover) -> None:
        self._context, self._keyboard, self._handover = context, keyboard, handover
        self._found: tuple[object, Contender | None] = (None, None)

    def instead_of_waiting(self, since: int, until: float) -> Contender | None:
        """The CLI that can work sooner, from its `reset_at` on. An endless wait is no limit's."""
        state, context = self._handover.state, self._context
        if not context.settings.fallback or state.moves >= MOST_MOVES:
            return None
        # A fallback that did not start has left nobody behind, and is not tried again.
        if (state.moves and not state.left) or self._handover.would_lose_task:
            return None
        left = state.left if state.left and not state.left.restart_repeats else None
        reset_at = left.reset_at if left else None
        is_long = until - since > LONG_WAIT_MS
        if not (is_long or (reset_at or 0) > since) or not (fallback := self._find(since)):
            return None
        if left and reset_at and fallback.cli_type in (left.cli_type, context.profile.name):
            return left if reset_at < until else None
        # The same CLI could only get past its limit with another account.
        is_other = fallback.cli_type != context.profile.name
        is_sooner = (fallback.reset_at or 0) < until < math.inf
        return fallback if is_other and is_long and is_sooner else None

    def _find(self, since: int) -> Contender | None:
        """Once for each wait, since it reads the user's files."""
        wanted = self._context.settings.fallback
        if self._found[0] != (wanted, since):
            self._found = ((wanted, since), None)
            try:
                self._found = ((wanted, since), self._context.host.find_cli(wanted))
            except UnstuckError as error:
                reason = f"It waits, since its `fallback` can't be used: {error}"
                self._keyboard.note(ActionRequest(Actor.RECOVERY, "fallback", reason))
        return self._found[1]
