"""A person's answers to a prompt. They override the guard, but never reach another prompt."""

from __future__ import annotations

from collections.abc import Callable

from unstuck.approve import ladder, readiness
from unstuck.core.host import Waiting, in_line_mode
from unstuck.core.pace import REACTION_MS, REST_MS
from unstuck.core.routines import Routine, Wait
from unstuck.detect.prompts import Objection, PendingPrompt
from unstuck.detect.reading import Dialog, Keys
from unstuck.errors import Code, UnstuckError
from unstuck.keys.keyboard import ActionRequest
from unstuck.session import call_answers
from unstuck.session.parts import Parts
from unstuck.shapes import Actor, OptionKind, Phase

_Chooser = Callable[[Dialog], tuple[str, Keys]]


def approval_keys(dialog: Dialog) -> Keys | None:
    """What a person's Approve types. None where they must pick an option, or type an answer."""
    return ladder.ENTER if ladder.needs_ladder(dialog) else dialog.approve


def approve(parts: Parts, prompt_id: str | None, option_id: str | None) -> Routine:
    if held := parts.call_guard.held.find(prompt_id):
        return call_answers.approve(parts, held, option_id)

    def choose(dialog: Dialog) -> tuple[str, Keys]:
        if option_id is not None:
            return _option(dialog, option_id)
        if keys := approval_keys(dialog):
            return "approve", keys
        cause = f"optionId: this prompt ({dialog.kind}) has no option that allows once"
        raise UnstuckError(Code.INVALID_PARAMS, cause + _options_hint(dialog))

    prompt = parts.detector.prompts.find_recent(prompt_id)
    kinds = {each.id: each.kind for each in prompt.dialog.choices} if prompt else {}
    if option_id is not None and kinds.get(option_id) is OptionKind.REJECT:
        record_objection(parts, prompt_id)
    return _answer(parts, prompt_id, choose, refusing=False)


def deny(parts: Parts, prompt_id: str | None) -> Routine:
    if held := parts.call_guard.held.find(prompt_id):
        return call_answers.deny(parts, held)

    def choose(dialog: Dialog) -> tuple[str, Keys]:
        if dialog.deny or ladder.needs_ladder(dialog):
            return "deny", dialog.deny or ("n", "\r")
        cause = f"No key is known that refuses this prompt ({dialog.kind})"
        raise UnstuckError(Code.DIALOG_IN_THE_WAY, cause + _options_hint(dialog))

    record_objection(parts, prompt_id)
    return _answer(parts, prompt_id, choose, refusing=True)


def reply(parts: Parts, prompt_id: str, text: str) -> Routine:
    """Answer a plain program's question on its line."""
    return _answer(parts, prompt_id, lambda _: ("answer", (text, "\r")), refusing=False, text=text)


def send(parts: Parts, text: str, *, to_shell: bool) -> Routine:
    """A message withdraws the person's objections, but only once the agent has taken it."""
    at_a_box = False

    def before_typing() -> None:
        nonlocal at_a_box
        at_a_box = parts.detector.reading.input_box is not None
        parts.recovery.note_person()
        parts.detector.note_lost_call(None)

    def once_taken() -> None:
        if at_a_box:
            parts.approver.withdraw_objections()

    return parts.messenger.send(text, None, before_typing, once_taken, to_shell=to_shell)


def force(parts: Parts) -> None:
    if held := parts.call_guard.held.shown:
        call_answers.force(parts, held)
        return
    request = ActionRequest(Actor.PERSON, "force", "A person forced Enter")
    parts.keyboard.press(request, "\r", parts.detector.prompt)
    parts.approver.note_answer(request, "\r")


def allow_here(parts: Parts, prompt_id: str | None) -> Routine:
    if held := parts.call_guard.held.find(prompt_id):
        yield from call_answers.allow_here(parts, held)
        return
    prompt = pending(parts, prompt_id)
    parts.keyboard.note(call_answers.save(parts, parts.approver.gate.allowance_for(prompt)), prompt)
    yield from approve(parts, prompt.id, None)


def cancel(parts: Parts, prompt_id: str | None) -> None:
    if held := parts.call_guard.held.find(prompt_id):
        parts.call_guard.held.cancel(held)
        return
    record_objection(parts, prompt_id)
    pending(parts, prompt_id)


def pending(parts: Parts, prompt_id: str | None) -> PendingPrompt:
    prompt, attempt = parts.detector.prompt, parts.approver.attempt
    if prompt is None or prompt_id not in (None, prompt.id):
        cause = f"Prompt {prompt_id} is not pending" if prompt_id else "No prompt is pending"
        raise UnstuckError(Code.NO_SUCH_PROMPT, f"{cause}; nothing was typed")
    if attempt and attempt.prompt is prompt and parts.approver.phase is Phase.APPROVING:
        raise UnstuckError(Code.NO_SUCH_PROMPT, f"Prompt {prompt.id} has been answered already")
    return prompt


def record_objection(parts: Parts, prompt_id: str | None) -> None:
    """Call it before anything that can fail, so that a refusal counts even if it is not typed."""
    prompts = parts.detector.prompts
    if prompt := prompts.find_recent(prompt_id):
        for each in filter(None, (prompt, prompts.covered_by(prompt))):
            prompts.note_objection(each, Objection.CANCELLED)


def await_earlier_keys(parts: Parts, prompt: PendingPrompt) -> Routine:
    """Wait until the prompt takes keys, and whatever was typed before has had its effect.

    A click on a button takes the focus from the terminal, which reports that a moment earlier.
    """
    detector, context, queue = parts.detector, parts.context, parts.keyboard.input

    def gone() -> bool:
        return detector.prompt is not prompt

    own_key = detector.typed_at + REST_MS if prompt.keyed else 0

    def start() -> float:
        return max(own_key, readiness.takes_keys_from(prompt, context))

    yield Wait(start() - context.clock.now, lambda: gone() or context.clock.reached(start()))
    if not queue.is_taken():
        yield queue.settled(lambda: True).unless(gone)


def _answer(
    parts: Parts,
    prompt_id: str | None,
    choose: _Chooser,
    *,
    refusing: bool,
    text: str | None = None,
) -> Routine:
    detector = parts.detector
    prompt, pressed = pending(parts, prompt_id), False

    def gone() -> bool:
        return detector.prompt is not prompt

    def drawn() -> bool:
        return detector.look() and prompt.absent_since is None and not parts.repainter.is_tall

    def ready() -> bool:
        return drawn() and not _would_type_ahead(parts)

    def press() -> None:
        nonlocal pressed
        dialog = pending(parts, prompt.id).dialog
        if dialog.obstacle and (dialog.on_a_line or not refusing):
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, dialog.obstacle)
        action, keys = choose(dialog)
        if failure := parts.approver.answer(
            ActionRequest(Actor.PERSON, action, "A person answered", answer=text), keys
        ):
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, f"{failure}; nothing was typed")
        pressed = True

    # The countdown must not overtake a person's answer while this waits for the screen.
    with detector.prompts.person_answering(prompt):
        yield from await_earlier_keys(parts, prompt)
        if not (yield Wait(REACTION_MS, lambda: ready() or gone())):
            cause = "The program is not reading" if drawn() else "The prompt is being redrawn"
            raise UnstuckError(Code.TIMED_OUT, f"{cause}; nothing was typed")
        # The person was shown a hidden part, which may have changed since.
        if prompt.fullest is not prompt.dialog and not (refusing or prompt.keyed or gone()):
            yield from parts.repainter.answer_whole(prompt, press)
        else:
            press()
    if not pressed:
        pending(parts, prompt.id)
        cause = "Its hidden part could not be read again; nothing was typed"
        raise UnstuckError(Code.TIMED_OUT, cause)
    yield Wait(REST_MS, gone)


def _would_type_ahead(parts: Parts) -> bool:
    """The question may be over, and the answer would wait in the terminal for the next one."""
    # A program in raw mode may look for keys between sleeps, and never be seen to read.
    return parts.detector.waiting is Waiting.ELSEWHERE and in_line_mode(parts.context.host.pty)


def _option(dialog: Dialog, option_id: str) -> tuple[str, Keys]:
    choice = next((each for each in dialog.choices if each.id == option_id), None)
    if choice is None or choice.keys is None:
        fault = "no key is known for" if choice else "the prompt has no"
        raise UnstuckError(
            Code.INVALID_PARAMS, f"optionId: {fault} option {option_id!r}{_options_hint(dialog)}"
        )
    actions = {OptionKind.ALLOW_ONCE: "approve", OptionKind.REJECT: "deny"}
    return actions.get(choice.kind, "answer"), choice.keys


def _options_hint(dialog: Dialog) -> str:
    ids = ", ".join(f"{choice.id} ({choice.label})" for choice in dialog.choices if choice.keys)
    return f"; its options are {ids}" if ids else "; answer it in the terminal"
