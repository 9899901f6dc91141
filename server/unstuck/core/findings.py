"""What follows from each kind of finding, and how one is told."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum, auto

from unstuck.shapes import FindingKind
from unstuck.shapes.turns import Finding


class Weight(IntEnum):
    SHOWN = auto()
    LISTED = auto()
    """The finding is listed among what needs a person, but nobody is called for it."""
    CALLS = auto()
    """The finding needs a person."""
    STOPS = auto()
    """No queued task may follow either."""


WEIGHTS = {
    FindingKind.TESTS_CHANGED: Weight.SHOWN,
    FindingKind.GIT: Weight.SHOWN,
    FindingKind.OFFER: Weight.SHOWN,
    FindingKind.STOPPED_COMMAND: Weight.LISTED,
    FindingKind.TEST_COMMAND: Weight.CALLS,
    FindingKind.QUESTION: Weight.CALLS,
    FindingKind.REFUSED: Weight.CALLS,
    FindingKind.CHECK: Weight.STOPS,
    FindingKind.DAMAGE: Weight.STOPS,
    FindingKind.CIRCLES: Weight.STOPS,
    FindingKind.ENDLESS_COMMAND: Weight.STOPS,
    FindingKind.TASK_LIMIT: Weight.STOPS,
    FindingKind.CAP: Weight.STOPS,
}


def calls_a_person(finding: Finding) -> bool:
    return finding.needs_you and WEIGHTS[finding.kind] >= Weight.CALLS


def stops_queue(finding: Finding) -> bool:
    return finding.needs_you and not finding.planned and WEIGHTS[finding.kind] is Weight.STOPS


def headline(finding: Finding) -> str:
    return f"Task {finding.task}: {finding.text}" if finding.task else finding.text


def sentence(finding: Finding) -> str:
    quoted = f"{headline(finding)}: {finding.quote}" if finding.quote else headline(finding)
    return f"{quoted}. Run `{finding.command}`" if finding.command else quoted


def named_in(reason: str | None, findings: Iterable[Finding]) -> Finding | None:
    """The finding that an agent's health, or its stopped queue, gives as the reason."""
    return next((each for each in findings if headline(each) in (reason or "")), None)
