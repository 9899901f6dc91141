from attrs import evolve

from unstuck.core.advice import Advice, AdviceRequest
from unstuck.shapes import State, Step

_HUNG = AdviceRequest(
    cli="claude",
    state=State.STALLED,
    stalled_in=State.THINKING,
    seconds=310,
    error=None,
    exit_code=None,
    steps_taken=(),
    suggested=Advice(Step.REMIND, "Stalled"),
    screen=("❯ fix the tests", "✶ Pondering…"),
)


def question(suggested=Step.REMIND, **changes):
    return evolve(_HUNG, suggested=Advice(suggested, "By the rules"), **changes)
