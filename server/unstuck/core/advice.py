"""A question for the language model about a stuck agent, and its advice."""

from __future__ import annotations

from attrs import frozen

from unstuck.shapes import State, Step


@frozen
class Advice:
    step: Step
    reason: str
    source: str = "rules"


@frozen
class AdviceRequest:
    cli: str
    state: State
    stalled_in: State | None
    seconds: int
    error: str | None
    exit_code: int | None
    steps_taken: tuple[Step, ...]
    suggested: Advice
    screen: tuple[str, ...]
