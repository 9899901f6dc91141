"""What `unattended` does with a prompt that nobody has answered in time."""

from __future__ import annotations

from contextlib import suppress

from attrs import frozen

from unstuck.approve.gate import Hold
from unstuck.core.context import Context
from unstuck.core.pace import START_UP_MS
from unstuck.core.routines import Routine
from unstuck.detect.detector import Detector
from unstuck.detect.prompts import PendingPrompt
from unstuck.detect.reading import Keys
from unstuck.keys.keyboard import ActionRequest, Keyboard
from unstuck.keys.lease import LeaseLost
from unstuck.keys.messenger import Messenger
from unstuck.shapes import Actor, PromptKind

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


def denial_of(why_held: str) -> tuple[ActionRequest, str]:
    """The entry for the audit log, and what the agent is told."""
    request = ActionRequest(Actor.RECOVERY, "deny", f"Nobody approved it in time: {why_held}")
    reason = "".join(filter(str.isprintable, why_held)).rstrip(".")
    return request, _DENIED.format(reason=reason)


def refusal_for(prompt: PendingPrompt, hold: Hold | None, detector: Detector) -> Refusal | None:
    dialog = prompt.dialog
    if hold is None or dialog.deny is None or prompt.cancelled:
        return None
    if hold.guarded:
        request, message = denial_of(hold.reason)
        return Refusal(request, dialog.deny, message)
    if dialog.kind is PromptKind.QUESTION and detector.is_agent and not dialog.on_a_line:
        request = ActionRequest(Actor.RECOVERY, "dismiss", "Nobody answered it in time")
        return Refusal(request, dialog.deny, _DECIDE)
    return None


def patience_ms(prompt: PendingPrompt, context: Context) -> int:
    timeout, most = context.settings.hold_timeout_ms, context.profile.held_calls.deny_within_ms
    return min(timeout, most) if prompt.held and most else timeout


def tell_why(
    refusal: Refusal,
    prompt: PendingPrompt,
    detector: Detector,
    keyboard: Keyboard,
    messenger: Messenger,
) -> Routine:
    """A refusal ends the turn, so the agent needs a message to go on, unless it does so anyway."""
    if not detector.is_agent:
        return
    stopped = False
    detector.turns.note_denied_by_automation()
    with detector.turns.following_up():
        with suppress(LeaseLost), keyboard.lease(Actor.RECOVERY):
            yield messenger.after_refusal(prompt, START_UP_MS)
            stopped = not detector.working and detector.prompt in (None, prompt)
        if stopped:
            reason = "Told the agent why, so that it can go on"
            yield from messenger.send(
                refusal.message, ActionRequest(Actor.RECOVERY, "remind", reason)
            )
