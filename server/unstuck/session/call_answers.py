"""A held call as a prompt, and a person's answers to it. None of them types a key."""

from __future__ import annotations

from unstuck.approve.allowances import Allowance
from unstuck.approve.held_calls import HeldCall
from unstuck.core.hooks import ToolCall
from unstuck.core.pace import REACTION_MS
from unstuck.core.routines import Routine, Wait
from unstuck.errors import Code, UnstuckError
from unstuck.keys.keyboard import ActionRequest
from unstuck.session.parts import Parts
from unstuck.shapes import Actor, OptionKind, Prompt, PromptOption

_ALLOW = PromptOption("allow", "Allow once", OptionKind.ALLOW_ONCE)
_DENY = PromptOption("deny", "Deny", OptionKind.REJECT)


def as_prompt(parts: Parts, held: HeldCall) -> Prompt:
    call = held.call
    return Prompt(
        id=held.id,
        kind=call.prompt_kind,
        subject=_subject(call),
        truncated=call.fault is not None,
        text=call.command or "\n".join(filter(None, (call.tool, *call.paths, call.arguments))),
        score=3,
        options=(_ALLOW, _DENY),
        hold=held.hold.reason,
        guarded=True,
        can_allow_here=parts.approver.gate.allowance_for_call(call) is not None,
        can_approve=True,
        cwd=call.cwd,
        tool=call.tool,
        arguments=call.arguments,
        changes=call.changes,
        off_screen=True,
        question="Allow this call?",
        can_deny_with_message=True,
    )


def _subject(call: ToolCall) -> str:
    """A file is named from the call's folder, as in a dialog."""
    subject = call.subject or call.tool
    return subject.removeprefix(f"{call.cwd}/") if call.paths and not call.command else subject


def approve(parts: Parts, held: HeldCall, option_id: str | None) -> Routine:
    calls, detector = parts.call_guard.held, parts.detector
    if option_id == _DENY.id:
        calls.deny(held)
        return
    if option_id not in (None, _ALLOW.id):
        cause = f"optionId: the prompt has no option {option_id!r}; its options are allow, deny"
        raise UnstuckError(Code.INVALID_PARAMS, cause)

    def decided() -> bool:
        return calls.find(held.id) is None or (detector.look() and calls.can_run(held))

    # Within a few seconds, a call that can't run either can again or is denied.
    if not (yield Wait(REACTION_MS, decided)):
        raise UnstuckError(Code.TIMED_OUT, "Its turn shows no sign of life; the call is still held")
    if calls.find(held.id) is None:
        raise UnstuckError(Code.NO_SUCH_PROMPT, f"Prompt {held.id} is not pending any more")
    calls.approve(held)


def deny(parts: Parts, held: HeldCall) -> Routine:
    return approve(parts, held, _DENY.id)


def force(parts: Parts, held: HeldCall) -> None:
    """Enter would go to the input box. Not even force runs a call after its turn."""
    parts.detector.look()
    if not parts.call_guard.held.can_run(held):
        raise UnstuckError(Code.NO_SUCH_PROMPT, f"Nothing waits for prompt {held.id} just now")
    parts.call_guard.held.approve(held)


def save(parts: Parts, allowance: Allowance | None) -> ActionRequest:
    """Save what a person allows from now on, and return the entry for the audit log."""
    if allowance is None:
        what = "a command that is read whole in the agent's folder, or a tool that a hook has named"
        cause = f"Only {what}, can be allowed, and only if it fits no `hold` pattern"
        raise UnstuckError(Code.INVALID_PARAMS, f"promptId: {cause}")
    reason = allowance.save(parts.context.host.memory, parts.context.place)
    return ActionRequest(Actor.PERSON, "allow", reason)


def allow_here(parts: Parts, held: HeldCall) -> Routine:
    request = save(parts, parts.approver.gate.allowance_for_call(held.call))
    parts.keyboard.note_call(request, held.call, held.id)
    yield from approve(parts, held, None)
