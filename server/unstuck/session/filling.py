"""Fills in a question for a person, a key at a time. Only the last key submits anything."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from unstuck.approve import readiness
from unstuck.core.pace import KEY_GAP_MS, REACTION_MS, REDRAW_MS, REST_MS
from unstuck.core.routines import Routine, Wait
from unstuck.detect.form import SUBMIT, Form, FormEntry
from unstuck.detect.prompts import PendingPrompt
from unstuck.detect.rows import squeezed
from unstuck.errors import Code, UnstuckError
from unstuck.keys.keyboard import ActionRequest
from unstuck.session.parts import Parts
from unstuck.shapes import Actor, OptionKind

_PIECES = re.compile(r"(?:\A.{1,20}|.{1,400}).*?(?:(?<=\S)(?=\S)|\Z)")
"""The CLIs fold a long paste into a label, and may trim one, so no piece ends at a space."""
_LEAST_SHOWN = 20
ACTIONS = {OptionKind.ALLOW_ONCE: "approve", OptionKind.REJECT: "deny"}
_STEP = ActionRequest(Actor.PERSON, "select", "A person is answering")


class Filling:
    def __init__(
        self, parts: Parts, prompt: PendingPrompt, picks: Sequence[FormEntry], text: str | None
    ) -> None:
        self._parts, self._detector, self._context = parts, parts.detector, parts.context
        self._prompt, self._picks, self._text = prompt, picks, text
        self._queue, self._lease = parts.keyboard.input, parts.keyboard.lease(Actor.PERSON, prompt)
        self._last_answer = _last_answer(parts)

    def run(self) -> Routine:
        prompt, repainter = self._prompt, self._parts.repainter
        if prompt.people_answering:
            raise UnstuckError(Code.NO_SUCH_PROMPT, f"Prompt {prompt.id} is being answered already")
        with self._detector.prompts.person_answering(prompt):
            with self._lease:
                yield Wait(self._detector.typed_at + REST_MS - self._context.clock.now)
                yield from readiness.earlier_keys(
                    prompt, self._detector, self._parts.keyboard, self._context
                )
                yield Wait(REACTION_MS, lambda: not repainter.is_tall)
            yield from self._expect("a steady question", lambda _: not repainter.is_tall)
            if self._text:
                # A small screen may have no room for the field.
                yield from repainter.while_tall(prompt, self._fill_when_redrawn(), or_as_it_is=True)
            else:
                yield from self._fill()

    def _fill_when_redrawn(self) -> Routine:
        sampler = self._detector.sampler
        characters = sampler.characters
        if self._parts.repainter.is_tall:
            yield self._queue.settled(lambda: sampler.characters > characters)
        yield from self._fill()

    def _fill(self) -> Routine:
        self._allow_a_redraw()
        yield from self._expect("a selected option", lambda form: form.position is not None)
        form, dialog = self._prompt.form, self._prompt.dialog
        assert form is not None
        # Arrows leave a field that is one of the options, but not a field of notes.
        if dialog.obstacle and self._context.profile.forms.notes_key:
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, dialog.obstacle)
        if form.multi_select:
            for entry in form.options:
                yield from self._set(entry)
            yield from self._move_to(SUBMIT)
        elif self._text and form.text_entry:
            yield from self._type(form.text_entry, self._text)
        else:
            yield from self._move_to(self._picks[0].id)
        yield from self._submit()

    def _set(self, entry: FormEntry) -> Routine:
        """Select the option before its check box is read, since a hidden box may have changed."""
        if entry.takes_text and self._text:
            yield from self._type(entry, self._text)
            yield from self._expect("the text ticked", lambda form: _is_ticked(form, entry))
            return
        yield from self._move_to(entry.id)
        wanted = any(pick.id == entry.id for pick in self._picks)
        if _is_ticked(self._shown, entry) == wanted:
            return
        if entry.takes_text:
            raise _draft_in_the_field()
        yield from self._press(
            entry.id,
            f"{entry.label!r} {'ticked' if wanted else 'cleared'}",
            lambda form: form.position == entry.id and _is_ticked(form, entry) == wanted,
        )

    def _move_to(self, target: str) -> Routine:
        lead = "\x1bO" if self._detector.sampler.view.application_cursor_keys else "\x1b["
        while (position := self._shown.position) != target:
            assert position is not None
            down = _rank(position) < _rank(target)

            def moved(form: Form, start: float = _rank(position)) -> bool:
                # Only towards the target, or a list that wraps round could be walked for ever.
                low, high = sorted((start, _rank(target)))
                now = _rank(form.position) if form.position else start
                return now != start and low <= now <= high

            yield from self._press(lead + "AB"[down], "the selection on the next option", moved)

    def _type(self, entry: FormEntry, text: str) -> Routine:
        yield from self._move_to(entry.id)
        shown = self._shown.entry(entry.id)
        if shown is None or squeezed(shown.label) != squeezed(entry.label):
            raise _draft_in_the_field()
        key = self._context.profile.forms.notes_key
        if key and self._shown.field is None:
            yield from self._press(key, "a text field", lambda form: form.field is not None)
        if not self._detector.sampler.view.bracketed_paste:
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, "It takes no pasted text")
        pasted = ""
        for piece in _PIECES.findall(text):
            # The first piece is short and must stand alone, which rules out a draft.
            alone, pasted = not pasted, pasted + piece

            def shows(form: Form, so_far: str = squeezed(pasted), alone: bool = alone) -> bool:
                shown = squeezed(_content(form, entry))
                # A field may scroll, and show only the end.
                is_the_end = not alone and len(shown) >= _LEAST_SHOWN and so_far.endswith(shown)
                return form.position == entry.id and (shown == so_far or is_the_end)

            yield from self._press(f"\x1b[200~{piece}\x1b[201~", "the text in its field", shows)
        yield Wait(self._context.profile.submit_pause_ms)

    def _submit(self) -> Routine:
        position, prompt = self._shown.position, self._prompt
        yield from self._expect("a steady selection", lambda form: form.position == position)
        action = ACTIONS.get(self._picks[0].kind, "answer") if self._picks else "answer"
        chosen = ", ".join([*(pick.label for pick in self._picks), *filter(None, [self._text])])
        reason = f"A person answered: {chosen or 'nothing'}"
        request = ActionRequest(Actor.PERSON, action, reason, answer=self._text)
        if failure := self._parts.approver.answer(prompt, request, ("\r",)):
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, f"{failure}; nothing was submitted")
        self._detector.prompts.allow_absence(0)
        if not (yield Wait(REACTION_MS, lambda: self._detector.prompt is not prompt)):
            raise UnstuckError(Code.TIMED_OUT, "Enter was sent, but the question is still there")

    def _press(self, key: str, what: str, shows: Callable[[Form], bool]) -> Routine:
        if failure := readiness.what_would_misdirect(
            self._prompt, self._parts.keyboard, self._context
        ):
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, f"{failure}; nothing was submitted")
        self._parts.keyboard.operate(_STEP, key, self._prompt)
        self._allow_a_redraw()
        yield from self._expect(what, shows, KEY_GAP_MS)

    def _allow_a_redraw(self) -> None:
        """On a busy machine, a CLI leaves the question half drawn for a long time."""
        self._detector.prompts.allow_absence(REDRAW_MS)

    def _expect(self, what: str, shows: Callable[[Form], bool], quiet_ms: int = 0) -> Routine:
        prompt = self._prompt

        def overruled() -> bool:
            return prompt.people_answering > 1 or _last_answer(self._parts) is not self._last_answer

        def seen() -> bool:
            form = prompt.dialog.form if prompt.absent_since is None else None
            return form is not None and shows(form)

        with self._lease:
            in_time = yield self._queue.settled(seen, REACTION_MS, quiet_ms).unless(overruled)
        if overruled():
            cause = "Someone has given another answer; nothing was submitted"
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, cause)
        if not in_time:
            cause = f"The screen does not show {what}; nothing was submitted"
            raise UnstuckError(Code.TIMED_OUT, cause)

    @property
    def _shown(self) -> Form:
        """The latest picture, which `_expect` has checked."""
        assert self._prompt.dialog.form is not None
        return self._prompt.dialog.form


def _last_answer(parts: Parts) -> ActionRequest | None:
    return parts.approver.attempt.request if parts.approver.attempt else None


def _rank(position: str) -> float:
    return float("inf") if position == SUBMIT else int(position)


def _is_ticked(form: Form, entry: FormEntry) -> bool:
    shown = form.entry(entry.id)
    return bool(shown and shown.checked)


def _content(form: Form, entry: FormEntry) -> str:
    if form.field is not None:
        return form.field
    shown = form.entry(entry.id)
    return shown.label + (shown.description or "") if shown else ""


def _draft_in_the_field() -> UnstuckError:
    cause = "Its text field holds a draft, so answer it in the terminal; nothing was submitted"
    return UnstuckError(Code.DIALOG_IN_THE_WAY, cause)
