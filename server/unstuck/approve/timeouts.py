"""What `unattended` does with a prompt that nobody has answered in time."""

from __future__ import annotations

from attrs import frozen

from unstuck.approve.gate import Hold
from unstuck.core.context import Context
from unstuck.core.routines import Routine, Wait
from unstuck.detect.detector import Watch
from unstuck.detect.prompts import Asking
from unstuck.detect.reading import Keys
from unstuck.keys.keyboard import Deed
from unstuck.keys.messenger import Messenger
from unstuck.shapes import Actor, Mode, PromptKind

TURN_END_MS = 30_000
SETTLE_MS = 500

_DENIED = (
    "Nobody is here to approve that, so Unstuck denied it: {reason}. Do not retry it or reach the"
    " same effect another way. Carry on with the rest of the task, and say at the end what is left."
)
_DECIDE = (
    "Nobody is here to answer questions. Choose the safest reasonable option yourself, say which"
    " you chose, and carry on."
)


@frozen
class Refusal:
    deed: Deed
    keys: Keys
    message: str


def refusal_for(asking: Asking, hold: Hold | None, watch: Watch) -> Refusal | None:
    dialog = asking.dialog
    if hold is None or dialog.deny is None or asking.cancelled:
        return None
    if hold.guarded:
        deed = Deed(Actor.RECOVERY, "deny", f"Nobody approved it in time: {hold.reason}")
        reason = "".join(filter(str.isprintable, hold.reason)).rstrip(".")
        return Refusal(deed, dialog.deny, _DENIED.format(reason=reason))
    if dialog.kind is PromptKind.QUESTION and watch.is_agent and not dialog.on_a_line:
        deed = Deed(Actor.RECOVERY, "dismiss", "Nobody answered it in time")
        return Refusal(deed, dialog.deny, _DECIDE)
    return None


def tell_why(
    refusal: Refusal, asking: Asking, watch: Watch, messenger: Messenger, context: Context
) -> Routine:
    """A refusal ends the turn, so the agent needs a message to go on."""
    typed_at, life = watch.typed_at, watch.life

    def overtaken() -> bool:
        another = watch.asking not in (None, asking)
        taken_over = watch.typed_at > typed_at or context.mode is not Mode.UNATTENDED
        return another or taken_over or watch.exited or watch.leaving or watch.life != life

    def at_rest() -> bool:
        return messenger.draft is not None and not watch.working

    if not watch.is_agent:
        return
    yield Wait(TURN_END_MS, lambda: overtaken() or at_rest())
    yield Wait(SETTLE_MS, overtaken)
    yield Wait(TURN_END_MS, lambda: overtaken() or at_rest())
    if not watch.working and not overtaken():
        deed = Deed(Actor.RECOVERY, "remind", "Told the agent why, so that it can go on")
        yield from messenger.send(refusal.message, deed)
