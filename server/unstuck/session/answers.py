"""A person's answers to a prompt. They override the guard, but never reach another prompt."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from unstuck import limits
from unstuck.approve import readiness
from unstuck.core.host import Waiting, in_line_mode
from unstuck.core.pace import REACTION_MS, REST_MS
from unstuck.core.routines import Routine, Wait
from unstuck.detect.form import Form, FormEntry
from unstuck.detect.prompts import Objection, PendingPrompt
from unstuck.detect.reading import Keys
from unstuck.errors import Code, UnstuckError
from unstuck.keys.keyboard import ActionRequest
from unstuck.keys.message_text import pasteable
from unstuck.session import options
from unstuck.session.filling import ACTIONS, Filling
from unstuck.session.parts import Parts
from unstuck.shapes import Actor, OptionKind, Phase, PromptKind

_DENIED = "I denied that: {message}"
"""The lead also keeps a message that starts with `/` or `!` from being run as a command."""

_Chooser = Callable[[], tuple[str, Keys]]
"""Gives the action and its keys. Called just before they are typed, since a selection may move."""


def approve(parts: Parts, prompt_id: str | None, option_id: str | None) -> Routine:
    recent = parts.detector.prompts.find_recent(prompt_id)
    kinds = {each.id: each.kind for each in options.options_of(recent)} if recent else {}
    refusing = option_id is not None and kinds.get(option_id) is OptionKind.REJECT
    if refusing:
        _record_objection(parts, prompt_id)
    prompt = _pending(parts, prompt_id)
    yield from _until_ready(parts, prompt, refusing=refusing)
    if entry := options.hidden_pick(prompt, option_id):
        yield from answer(parts, prompt.id, [entry.id], None)
    else:
        yield from _give(parts, prompt, lambda: _picked(prompt, option_id))


def deny(parts: Parts, prompt_id: str | None, message: str | None) -> Routine:
    _record_objection(parts, prompt_id)
    if message is not None:
        limits.require_within("message", len(message), limits.DENIAL_CHARACTERS)
        message = _DENIED.format(message=pasteable(message, "message"))
    prompt = _pending(parts, prompt_id)
    if message and not options.takes_a_reason(prompt, is_agent=parts.detector.is_agent):
        cause = f"message: this prompt ({prompt.dialog.kind}) takes none; nothing was typed"
        raise UnstuckError(Code.INVALID_PARAMS, cause)
    if message is None or prompt.held:
        yield from _refuse(parts, prompt, message)
        return
    with parts.detector.turns.following_up():
        yield from _refuse(parts, prompt, None)
        try:
            # A refusal usually ends the turn. If the agent works on, the CLI queues the message.
            yield parts.messenger.after_refusal(prompt, REACTION_MS)
            parts.recovery.note_person()
            yield from parts.messenger.send(message, follows_up=True)
        except UnstuckError as error:
            cause = f"It was denied, but the message was not delivered. {error}"
            raise UnstuckError(error.code, cause) from None


def answer(
    parts: Parts, prompt_id: str | None, option_ids: Sequence[str], text: str | None
) -> Routine:
    ids, prompt = list(dict.fromkeys(option_ids)), _pending(parts, prompt_id)
    text = None if text is None else _one_line(text)
    if not ids and text is None:
        raise _invalid("optionIds: no option and no text was given", prompt)
    if prompt.dialog.kind is PromptKind.QUESTION:
        yield from parts.form_reader.read_for_an_answer(prompt)
        _pending(parts, prompt.id)
    if text is not None and not options.accepts_text(prompt):
        raise _invalid(f"text: this prompt ({prompt.dialog.kind}) takes none", prompt)
    several = prompt.form is not None and prompt.form.multi_select
    if not several and len(ids) + (text is not None) > 1:
        raise _invalid("optionIds: this prompt takes only one answer", prompt)
    if prompt.form:
        picks = [_entry(prompt, prompt.form, each) for each in ids]
        if any(pick.kind is OptionKind.REJECT for pick in picks):
            _record_objection(parts, prompt.id)
        yield from Filling(parts, prompt, picks, text).run()
    elif text is not None:
        keys = (text, "\r")
        yield from _until_ready(parts, prompt, refusing=False)
        yield from _give(parts, prompt, lambda: ("answer", keys), words=text)
    else:
        yield from approve(parts, prompt.id, ids[0])
        is_a_menu = prompt.dialog.kind is PromptKind.QUESTION and not prompt.dialog.on_a_line
        if is_a_menu and not (yield Wait(REACTION_MS, lambda: parts.detector.prompt is not prompt)):
            raise UnstuckError(Code.TIMED_OUT, "Its key was sent, but the question is still there")


def allow_here(parts: Parts, prompt_id: str | None) -> Routine:
    prompt = _pending(parts, prompt_id)
    if not (allowance := parts.approver.gate.allowance_for(prompt)):
        what = "a command that is read whole in the agent's folder, or a tool that a hook has named"
        cause = f"Only {what}, can be allowed, and only if it fits no `hold` pattern"
        raise UnstuckError(Code.INVALID_PARAMS, f"promptId: {cause}")
    reason = allowance.save(parts.context.host.memory, parts.context.place)
    parts.keyboard.note(ActionRequest(Actor.PERSON, "allow", reason), prompt)
    yield from approve(parts, prompt.id, None)


def cancel(parts: Parts, prompt_id: str | None) -> None:
    _record_objection(parts, prompt_id)
    _pending(parts, prompt_id)


def force(parts: Parts) -> Routine:
    prompt = parts.detector.asking
    if prompt and prompt.held:
        # Enter would go to the input box. Not even force runs a call after its turn.
        parts.detector.look()
        if not parts.held_calls.can_run(prompt):
            raise UnstuckError(
                Code.NO_SUCH_PROMPT, f"Nothing waits for prompt {prompt.id} just now"
            )
        parts.approver.answer(
            prompt, ActionRequest(Actor.PERSON, "approve", "A person answered"), ()
        )
    else:
        if prompt:
            yield readiness.until_it_takes_keys(prompt, parts.detector, parts.context)
            if parts.detector.prompt is not prompt:
                raise UnstuckError(Code.NO_SUCH_PROMPT, f"Prompt {prompt.id} has gone")
        request = ActionRequest(Actor.PERSON, "force", "A person forced Enter")
        parts.keyboard.press(request, "\r", prompt)
        parts.approver.note_forced(request)


def send(parts: Parts, text: str, verify: str | None, *, to_shell: bool) -> Routine:
    """A message withdraws the person's objections, but only once the agent has taken it."""
    at_a_box = False

    def before_typing() -> None:
        nonlocal at_a_box
        at_a_box = parts.detector.reading.input_box is not None
        parts.recovery.note_person()
        parts.detector.note_incident(None)
        parts.verifier.expect(verify)

    def once_taken() -> None:
        if at_a_box:
            parts.approver.withdraw_objections()

    return parts.messenger.send(text, None, before_typing, once_taken, to_shell=to_shell)


def _pending(parts: Parts, prompt_id: str | None) -> PendingPrompt:
    prompts = parts.detector.prompts.pending
    prompt = next((each for each in prompts if prompt_id in (None, each.id)), None)
    if prompt is None:
        cause = f"Prompt {prompt_id} is not pending" if prompt_id else "No prompt is pending"
        raise UnstuckError(Code.NO_SUCH_PROMPT, f"{cause}; nothing was typed")
    attempt = parts.approver.attempt_at(prompt)
    if attempt and attempt.phase is Phase.APPROVING:
        raise UnstuckError(Code.NO_SUCH_PROMPT, f"Prompt {prompt.id} has been answered already")
    return prompt


def _record_objection(parts: Parts, prompt_id: str | None) -> None:
    """Call it before anything that can fail, so that a refusal counts even if it is not typed."""
    prompts = parts.detector.prompts
    if prompt := prompts.find_recent(prompt_id):
        for each in filter(None, (prompt, prompts.covered_by(prompt))):
            prompts.note_objection(each, Objection.CANCELLED)


def _refuse(parts: Parts, prompt: PendingPrompt, words: str | None) -> Routine:
    def choose() -> tuple[str, Keys]:
        if (keys := options.denial_keys(prompt.dialog)) is None:
            cause = f"No key is known that refuses this prompt ({prompt.dialog.kind})"
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, cause + options.options_hint(prompt))
        return "deny", keys

    yield from _until_ready(parts, prompt, refusing=True)
    yield from _give(parts, prompt, choose, refusing=True, words=words)


def _until_ready(parts: Parts, prompt: PendingPrompt, *, refusing: bool) -> Routine:
    """Wait until an answer would reach the prompt. The countdown can't overtake it meanwhile."""
    detector = parts.detector

    def gone() -> bool:
        return prompt not in detector.prompts.pending

    def drawn() -> bool:
        return detector.look() and prompt.absent_since is None and not parts.repainter.is_tall

    def would_type_ahead() -> bool:
        # A program in raw mode may look for keys between sleeps, and never be seen to read.
        return detector.waiting is Waiting.ELSEWHERE and in_line_mode(parts.context.host.pty)

    def hook_waits() -> bool:
        return refusing or (detector.look() and parts.held_calls.can_run(prompt))

    if prompt.held:
        if not (yield Wait(REACTION_MS, hook_waits).unless(gone)):
            cause = "Its turn shows no sign of life; the call is still held"
            raise UnstuckError(Code.TIMED_OUT, cause)
    else:
        with detector.prompts.person_answering(prompt):
            yield from readiness.earlier_keys(prompt, detector, parts.keyboard, parts.context)
            if not (
                yield Wait(REACTION_MS, lambda: (drawn() and not would_type_ahead()) or gone())
            ):
                cause = "The program is not reading" if drawn() else "The prompt is being redrawn"
                raise UnstuckError(Code.TIMED_OUT, f"{cause}; nothing was typed")
    _pending(parts, prompt.id)


def _give(
    parts: Parts,
    prompt: PendingPrompt,
    choose: _Chooser,
    *,
    refusing: bool = False,
    words: str | None = None,
) -> Routine:
    given = False

    def give() -> None:
        nonlocal given
        dialog = _pending(parts, prompt.id).dialog
        if dialog.obstacle and (dialog.on_a_line or not refusing):
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, dialog.obstacle)
        action, keys = choose()
        request = ActionRequest(Actor.PERSON, action, "A person answered", answer=words)
        if failure := parts.approver.answer(prompt, request, keys, words):
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, f"{failure}; nothing was typed")
        given = True

    # The person was shown a hidden part, which may have changed since.
    if prompt.fullest is not prompt.dialog and not (refusing or prompt.keyed):
        with parts.detector.prompts.person_answering(prompt):
            yield from parts.repainter.answer_whole(prompt, give)
    else:
        give()
    if not given:
        _pending(parts, prompt.id)
        cause = "Its hidden part could not be read again; nothing was typed"
        raise UnstuckError(Code.TIMED_OUT, cause)
    yield Wait(REST_MS, lambda: prompt not in parts.detector.prompts.pending)


def _picked(prompt: PendingPrompt, option_id: str | None) -> tuple[str, Keys]:
    dialog = prompt.dialog
    if option_id is None:
        if (keys := options.approval_keys(dialog)) is None:
            cause = f"optionId: this prompt ({dialog.kind}) has no option that allows once"
            raise _invalid(cause, prompt)
        return "approve", keys
    choice = next((each for each in dialog.choices if each.id == option_id), None)
    if choice is None or choice.keys is None:
        fault = "no key is known for" if choice else "the prompt has no"
        raise _invalid(f"optionId: {fault} option {option_id!r}", prompt)
    return ACTIONS.get(choice.kind, "answer"), choice.keys


def _entry(prompt: PendingPrompt, form: Form, option_id: str) -> FormEntry:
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
    return UnstuckError(Code.INVALID_PARAMS, cause + options.options_hint(prompt))
