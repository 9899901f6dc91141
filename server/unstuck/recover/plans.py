"""The step that recovery means to take, and when."""

from __future__ import annotations

from attrs import define

from unstuck.core.advice import Advice, AdviceRequest
from unstuck.core.handover import Contender
from unstuck.recover.rules import Problem

RESET_MARGIN_MS = 2000


@define(eq=False)
class StepPlan:
    problem: Problem
    advice: Advice
    since: float
    due: float | None
    due_at: int | None = None
    reset_at: int | None = None
    question: AdviceRequest | None = None
    """Set while the LLM is being asked."""
    began_at: int = 0
    successor: Contender | None = None
    """The CLI that a handover goes to."""
