"""Whether a key would reach the prompt that it is meant for, at this moment."""

from __future__ import annotations

from unstuck.approve import ladder
from unstuck.core.context import Context
from unstuck.core.host import Waiting
from unstuck.detect.askings import Asking
from unstuck.detect.watch import Watch

STEADY_MS = 100
TYPING_PAUSE_MS = 1000

UNSTEADY = "The screen is not steady"
TYPING = "A person is typing"


def what_blocks(asking: Asking, watch: Watch, context: Context) -> str | None:
    dialog, reached = asking.dialog, context.clock.reached
    if watch.broken:
        return watch.broken
    if asking.absent_since is not None or not reached(asking.steady_since + STEADY_MS):
        return UNSTEADY
    if not reached(watch.typed_at + TYPING_PAUSE_MS):
        return TYPING
    if asking.people_answering:
        return "A person is answering"
    if dialog.obstacle:
        return dialog.obstacle
    if dialog.on_a_line:
        if watch.half_typed and watch.typed_at >= asking.since:
            return "A reply is half typed"
        if watch.waiting is Waiting.ELSEWHERE:
            return "The program is not reading its terminal"
        if ladder.needs_ladder(dialog) and not watch.waiting.for_keys:
            return "It names no key, and there is no proof that the program is reading"
    return None


def takes_keys_from(asking: Asking, context: Context) -> float:
    """Some CLIs ignore keys at a fresh dialog."""
    return asking.since + context.profile.answer_delay_ms
