"""Decides whether an agent leaves a limit for its `fallback`, and when it comes back."""

from __future__ import annotations

import math

from unstuck.core.advice import Advice
from unstuck.core.context import Context
from unstuck.core.handover import Contender
from unstuck.detect.detector import Detector
from unstuck.errors import UnstuckError
from unstuck.keys.keyboard import ActionRequest, Keyboard
from unstuck.recover.failures import ErrorKind, classify_error
from unstuck.recover.handover import Handover
from unstuck.recover.plans import RESET_MARGIN_MS, StepPlan
from unstuck.recover.resets import reset_time
from unstuck.recover.rules import OLD_ERROR_MS, Trouble
from unstuck.shapes import Actor, Step

LONG_WAIT_MS = 15 * 60_000
MOST_MOVES = 2
"""There and back. Without a finished turn in between, one more would be a bounce."""


class Fallback:
    def __init__(
        self, context: Context, detector: Detector, keyboard: Keyboard, handover: Handover
    ) -> None:
        self.detour: StepPlan | None = None
        """A handover that takes the place of a plan's long wait."""
        self._context, self._detector = context, detector
        self._keyboard, self._handover = keyboard, handover
        self._found: tuple[object, Contender | None] = (None, None)

    def update(self, plan: StepPlan | None) -> None:
        self.detour = self._detour_from(plan) if plan and self._context.settings.fallback else None

    def end_of_wait(self, plan: StepPlan) -> int | None:
        """For a limit that names no reset, the next try. The CLI's own wait counts too."""
        if plan.reset_at:
            return plan.reset_at
        if plan.problem.trouble is Trouble.LIMIT:
            return plan.due_at if plan.advice.step is Step.REMIND else None
        message = self._detector.reading.error or ""
        is_limit = classify_error(message) is ErrorKind.LIMIT
        waits = plan.problem.trouble is Trouble.RETRYING and is_limit
        # The CLI's notice stays for a while after the reset, when it would name the next day's.
        return reset_time(message, plan.began_at, self._context.zone) if waits else None

    def _detour_from(self, plan: StepPlan) -> StepPlan | None:
        is_shut_out = plan.problem.trouble is Trouble.ACCOUNT_ERROR
        until = math.inf if is_shut_out else self.end_of_wait(plan)
        if not (until and (cli := self._sooner_cli(plan.began_at, until))):
            return None
        if self.detour and (self.detour.successor, self.detour.since) == (cli, plan.since):
            return self.detour
        cause = Trouble.ACCOUNT_ERROR if is_shut_out else Trouble.LIMIT
        advice = Advice(Step.HANDOVER, f"{cause.value}, and {cli.title} can go on sooner")
        due_at = max(plan.began_at + OLD_ERROR_MS, (cli.reset_at or 0) + RESET_MARGIN_MS)
        due = plan.since + OLD_ERROR_MS
        return StepPlan(plan.problem, advice, plan.since, due, due_at, cli.reset_at, successor=cli)

    def _sooner_cli(self, since: int, until: float) -> Contender | None:
        """The CLI that can work before `until`. An account's endless wait only leads back."""
        state, context = self._handover.state, self._context
        if state.moves >= MOST_MOVES:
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
