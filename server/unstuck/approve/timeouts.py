"""What `unattended` does with a prompt that nobody has answered in time."""

from __future__ import annotations

from attrs import frozen

from unstuck.approve.gate import Hold
from unstuck.core.context import Context
from unstuck.core.routines import Routine, Wait
from unstuck.detect.detector import Detector
from unstuck.detect.prompts import PendingPrompt
from unstuck.detect.reading import Keys
from unstuck.keys.keyboard import ActionRequest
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
    request: ActionRequest
    keys: Keys
    message: str


def denial_of(hold: Hold) -> tuple[ActionRequest, str]:
    """The entry for the audit log, and what the agent is told."""
    request = ActionRequest(Actor.RECOVERY, "deny", f"Nobody approved it in time: {hold.reason}")
    reason = "".join(filter(str.isprintable, hold.reason)).rstrip(".")
    return request, _DENIED.format(reason=reason)


def refusal_for(prompt: PendingPrompt, hold: Hold | None, detector: Detector) -> Refusal | None:
    dialog = prompt.dialog
    if hold is None or dialog.deny is None or prompt.cancelled:
        return None
    if hold.guarded:
        request, message = denial_of(hold)
        return Refusal(request, dialog.deny, message)
    if dialog.kind is PromptKind.QUESTION and detector.is_agent and not dialog.on_a_line:
        request = ActionRequest(Actor.RECOVERY, "dismiss", "Nobody answered it in time")
        return Refusal(request, dialog.deny, _DECIDE)
    return None


def tell_why(
    refusal: Refusal,
    prompt: PendingPrompt,
    detector: Detector,
    messenger: Messenger,
    context: Context,
) -> Routine:
    """A refusal ends the turn, so the agent needs a message to go on."""
    typed_at, run = detector.typed_at, detector.run

    def superseded() -> bool:
        another = detector.prompt not in (None, prompt)
        taken_over = detector.typed_at > typed_at or context.mode is not Mode.UNATTENDED
        return another or taken_over or detector.exited or run.ending or detector.run is not run

    def at_rest() -> bool:
        return messenger.draft is not None and not detector.working

    if not detector.is_agent:
        return
    with detector.turns.following_up():
        yield Wait(TURN_END_MS, lambda: superseded() or at_rest())
        yield Wait(SETTLE_MS, superseded)
        yield Wait(TURN_END_MS, lambda: superseded() or at_rest())
        if not detector.working and not superseded():
            request = ActionRequest(
                Actor.RECOVERY, "remind", "Told the agent why, so that it can go on"
            )
            yield from messenger.send(refusal.message, request)
