"""A question or a plan with all its options, put together from pictures that each show a part."""

from __future__ import annotations

import re
from collections.abc import Iterable

from attrs import evolve, frozen

from unstuck.core.hooks import Question
from unstuck.detect.rows import flat
from unstuck.shapes import OptionKind

SUBMIT = "submit"
"""The position of the row that submits a list of check boxes."""
REVIEW = "Submit these answers? "
"""Leads the question of the page that submits a form."""


@frozen
class FormEntry:
    id: str
    label: str
    kind: OptionKind = OptionKind.OTHER
    description: str | None = None
    checked: bool | None = None
    """None if the entry has no check box."""
    takes_text: bool = False
    ticks_all: bool = False


@frozen
class Form:
    question: str
    entries: tuple[FormEntry, ...]
    position: str | None
    """The id of the selected entry, or `SUBMIT`."""
    cut: bool
    plan: str | None = None
    field: str | None = None
    """What a text field shows that is not one of the entries' rows."""

    @property
    def multi_select(self) -> bool:
        return any(entry.checked is not None for entry in self.entries)

    @property
    def options(self) -> tuple[FormEntry, ...]:
        """The entries that are answers."""
        return tuple(entry for entry in self.entries if not entry.ticks_all)

    @property
    def text_entry(self) -> FormEntry | None:
        return next((entry for entry in self.entries if entry.takes_text), None)

    def entry(self, entry_id: str | None) -> FormEntry | None:
        return next((entry for entry in self.entries if entry.id == entry_id), None)

    def agrees(self, other: Form) -> bool:
        """Whether both may be pictures of the same question."""
        asked = (letters(form.question.removeprefix(REVIEW)) for form in (self, other))
        short, long = sorted(asked, key=len)
        if short != long and not ((self.cut or other.cut) and short in long):
            return False
        shared = [(one, two) for one in self.entries if (two := other.entry(one.id))]
        return bool(shared or short) and all(_may_be_one(*pair) for pair in shared)

    def updated(self, new: Form) -> Form:
        """This form, merged with a later picture of the same question."""
        entries = {entry.id: entry for entry in self.entries}
        for entry in new.entries:
            old = entries.get(entry.id)
            # A field's row shows what is typed there, and a cut row may lack its end.
            known = old and (old.takes_text or new.cut)
            kept = evolve(old, checked=entry.checked) if old and known else entry
            if old and old.label == entry.label and not kept.takes_text:
                # A half-drawn picture ends anywhere, and shows no sign of being cut.
                fuller = max(entry.description or "", old.description or "", key=len)
                kept = evolve(kept, description=fuller or None)
            entries[entry.id] = kept
        # A plan's pane is drawn first without its scroll mark, so that picture only looks whole.
        had, shown = letters(self.plan or ""), letters(new.plan or "")
        shows_less = len(shown) < len(had) and (new.cut or shown in had)
        was_a_part = bool(had) and not shows_less
        return evolve(
            new,
            question=max(new.question, self.question, key=lambda text: len(letters(text))),
            entries=tuple(sorted(entries.values(), key=lambda entry: int(entry.id))),
            cut=self.cut if shows_less else new.cut and (self.cut or was_a_part),
            plan=self.plan if shows_less else new.plan,
        )

    def completed(self, questions: Iterable[Question]) -> Form:
        """This form with its hidden options, if exactly one question from a hook matches it."""
        matching = {
            whole
            for whole in map(_as_form, questions)
            if whole.multi_select == self.multi_select
            and all(whole.entry(entry.id) for entry in self.entries)
            and whole.agrees(self)
        }
        return matching.pop().updated(self) if len(matching) == 1 and self.field is None else self


def _as_form(question: Question) -> Form:
    entries = (
        FormEntry(
            str(number),
            flat(row.label),
            description=flat(row.description or "") or None,
            checked=False if question.multi_select else None,
            takes_text=row.takes_text,
            ticks_all=row.ticks_all,
        )
        for number, row in enumerate(question.rows, 1)
    )
    return Form(flat(question.text), tuple(entries), None, cut=False)


def letters(text: str) -> str:
    """The text's letters and digits, which wrapping, frames and an ellipsis don't change."""
    return re.sub(r"[\W_]", "", text)


def _may_be_one(one: FormEntry, two: FormEntry) -> bool:
    first, second = letters(one.label), letters(two.label)
    return one.takes_text or two.takes_text or first.startswith(second) or second.startswith(first)
