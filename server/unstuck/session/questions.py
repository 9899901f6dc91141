"""`agent/answer`, and a denial with a message: what a prompt accepts, and how it is given."""

from __future__ import annotations

from collections.abc import Sequence

from unstuck import limits
from unstuck.core.pace import REACTION_MS
from unstuck.core.routines import Routine, Wait
from unstuck.detect.form import Entry, Form
from unstuck.detect.prompts import PendingPrompt
from unstuck.errors import Code, UnstuckError
from unstuck.keys.messenger import pasteable
from unstuck.session import answers
from unstuck.session.filling import Filling
from unstuck.session.parts import Parts
from unstuck.shapes import PERMISSIONS, OptionKind, PromptKind, PromptOption

_TAKE_A_REASON = PERMISSIONS | {PromptKind.PLAN, PromptKind.QUESTION}
_DENIED = "I denied that: {message}"
"""The lead also keeps a message that starts with `/` or `!` from being run as a command."""


def options_of(prompt: PendingPrompt) -> tuple[PromptOption, ...]:
    if prompt.form is None:
        return tuple(PromptOption(o.id, o.label, o.kind) for o in prompt.fullest.choices)
    return tuple(
        PromptOption(o.id, o.label, o.kind, o.description, bool(o.checked), o.takes_text)
        for o in prompt.form.options
    )


def accepts_text(prompt: PendingPrompt) -> bool:
    if prompt.form:
        return prompt.form.text_entry is not None
    return prompt.dialog.on_a_line and prompt.dialog.kind in (PromptKind.QUESTION, PromptKind.OTHER)


def takes_a_reason(parts: Parts, prompt: PendingPrompt) -> bool:
    dialog = prompt.dialog
    return parts.detector.is_agent and dialog.kind in _TAKE_A_REASON and bool(dialog.deny)


def can_approve(prompt: PendingPrompt) -> bool:
    return bool(answers.approval_keys(prompt.dialog) or _hidden_pick(prompt, None))


def approve(parts: Parts, prompt_id: str | None, option_id: str | None) -> Routine:
    """Like `answers.approve`, but it also reaches an option that the screen has no room for."""
    prompt = parts.detector.prompt
    if prompt and prompt.form and prompt_id in (None, prompt.id):
        return _approve_in_a_form(parts, prompt, option_id)
    return answers.approve(parts, prompt_id, option_id)


def _approve_in_a_form(parts: Parts, prompt: PendingPrompt, option_id: str | None) -> Routine:
    # Which options show is known only once the PTY has its own size again.
    with parts.detector.prompts.person_answering(prompt):
        yield Wait(REACTION_MS, lambda: not parts.repainter.is_tall)
    if option_id is None and not (can_approve(prompt) or prompt.dialog.obstacle):
        cause = f"optionId: this prompt ({prompt.dialog.kind}) has no option that allows once"
        raise _invalid(cause, answers.pending(parts, prompt.id))
    if not (entry := _hidden_pick(prompt, option_id)):
        try:
            yield from answers.approve(parts, prompt.id, option_id)
        except UnstuckError as error:
            # A redraw may have hidden the option while the key waited.
            entry = _hidden_pick(prompt, option_id)
            if not entry or error.code is not Code.INVALID_PARAMS:
                raise
    if entry:
        yield from answer(parts, prompt.id, [entry.id], None)


def answer(
    parts: Parts, prompt_id: str | None, option_ids: Sequence[str], text: str | None
) -> Routine:
    ids = list(dict.fromkeys(option_ids))
    if parts.call_guard.held.find(prompt_id):
        if text is not None or len(ids) != 1:
            raise UnstuckError(Code.INVALID_PARAMS, "optionIds: this prompt takes allow or deny")
        yield from answers.approve(parts, prompt_id, ids[0])
        return
    prompt = answers.pending(parts, prompt_id)
    text = None if text is None else _one_line(text)
    if not ids and text is None:
        raise _invalid("optionIds: no option and no text was given", prompt)
    if prompt.dialog.kind is PromptKind.QUESTION:
        yield from parts.form_reader.read_for_an_answer(prompt)
        answers.pending(parts, prompt.id)
    if text is not None and not accepts_text(prompt):
        raise _invalid(f"text: this prompt ({prompt.dialog.kind}) takes none", prompt)
    several = prompt.form is not None and prompt.form.multi_select
    if not several and len(ids) + (text is not None) > 1:
        raise _invalid("optionIds: this prompt takes only one answer", prompt)
    if prompt.form:
        picks = [_pick(prompt, prompt.form, each) for each in ids]
        if any(pick.kind is OptionKind.REJECT for pick in picks):
            answers.record_objection(parts, prompt.id)
        yield from Filling(parts, prompt, picks, text).run()
    elif text is not None:
        yield from answers.reply(parts, prompt.id, text)
    else:
        yield from answers.approve(parts, prompt.id, ids[0])
        is_a_menu = prompt.dialog.kind is PromptKind.QUESTION and not prompt.dialog.on_a_line
        if is_a_menu and not (yield Wait(REACTION_MS, lambda: parts.detector.prompt is not prompt)):
            raise UnstuckError(Code.TIMED_OUT, "Its key was sent, but the question is still there")


def deny(parts: Parts, prompt_id: str | None, message: str | None) -> Routine:
    return answers.deny(parts, prompt_id) if message is None else _deny(parts, prompt_id, message)


def _deny(parts: Parts, prompt_id: str | None, message: str) -> Routine:
    held = parts.call_guard.held.find(prompt_id)
    if not held:
        answers.record_objection(parts, prompt_id)
    limits.require_within("message", len(message), limits.DENIAL_CHARACTERS)
    message = _DENIED.format(message=pasteable(message, "message"))
    if held:
        parts.call_guard.held.deny(held, message)
        return
    prompt = answers.pending(parts, prompt_id)
    if not takes_a_reason(parts, prompt):
        cause = f"message: this prompt ({prompt.dialog.kind}) takes none; nothing was typed"
        raise UnstuckError(Code.INVALID_PARAMS, cause)
    with parts.detector.turns.following_up():
        yield from answers.deny(parts, prompt.id)
        try:
            yield from _tell(parts, prompt, message)
        except UnstuckError as error:
            cause = f"It was denied, but the message was not delivered. {error}"
            raise UnstuckError(error.code, cause) from None


def _tell(parts: Parts, denied: PendingPrompt, message: str) -> Routine:
    """A refusal usually ends the turn. If the agent works on, the CLI queues the message."""
    yield parts.messenger.after_refusal(denied, REACTION_MS)
    parts.recovery.note_person()
    yield from parts.messenger.send(message, follows_up=True)


def _hidden_pick(prompt: PendingPrompt, option_id: str | None) -> Entry | None:
    form, dialog = prompt.form, prompt.dialog
    # Among check boxes, `optionId` ticks one and submits nothing.
    if (
        form is None
        or form.multi_select
        or any(choice.id == option_id for choice in dialog.choices)
    ):
        return None
    if option_id is not None:
        return form.entry(option_id)
    allowing = [entry for entry in form.entries if entry.kind is OptionKind.ALLOW_ONCE]
    return allowing[0] if len(allowing) == 1 and not (dialog.approve or dialog.obstacle) else None


def _pick(prompt: PendingPrompt, form: Form, option_id: str) -> Entry:
    entry = form.entry(option_id)
    if entry is None or entry.ticks_all:
        raise _invalid(f"optionIds: the prompt has no option {option_id!r}", prompt)
    if entry.takes_text:
        cause = f"text: option {option_id} ({entry.label}) is a text field, so give text instead"
        raise UnstuckError(Code.INVALID_PARAMS, cause)
    return entry


def _one_line(text: str) -> str:
    limits.require_within("text", len(text), limits.ANSWER_CHARACTERS)
    text = pasteable(text, "text").strip()
    if "\n" in text or "\t" in text:
        raise UnstuckError(Code.INVALID_PARAMS, "text: must be one line, without tabs")
    return text


def _invalid(cause: str, prompt: PendingPrompt) -> UnstuckError:
    listed = ", ".join(f"{o.id} ({o.label})" for o in options_of(prompt) if not o.takes_text)
    return UnstuckError(Code.INVALID_PARAMS, cause + (f"; its options are {listed}" * bool(listed)))
