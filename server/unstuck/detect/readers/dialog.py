"""Says what a drawn dialog asks, and which keys answer it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile

from attrs import evolve

from unstuck.detect.form import Form, letters
from unstuck.detect.readers.form_reading import read_plan, read_question
from unstuck.detect.readers.menu import Menu
from unstuck.detect.readers.options import Option
from unstuck.detect.readers.subject import read_subject
from unstuck.detect.reading import Choice, Dialog, Keys
from unstuck.detect.rows import flat, indent, squeezed, unframed
from unstuck.profiles.pattern import NOTHING, Match, Pattern, group
from unstuck.profiles.schema import DialogRule, Menus, Pick, Profile
from unstuck.shapes import PERMISSIONS, OptionKind, PromptKind
from unstuck.terminal.view import ScreenView

ESCAPE = "\x1b"
_UNKNOWN = DialogRule("menu", PromptKind.OTHER, NOTHING)
_SHORTCUT = re.compile(r"\(([a-z])\)$")
_ASKS = re.compile(r".+[?\N{FULLWIDTH QUESTION MARK}]")
_WORD = re.compile(r"\w\w")
_SPELT_WORD = re.compile(r"[^\W\d]{2,}")
_TIMER = re.compile(r"\b\d+(?:\.\d+)? ?(?:[hms]|sec(?:ond)?s?)\b|\b\d+:\d\d\b")
_LETTERS_THAT_FIT_ANY_WIDTH = 20
_ROWS_OF_A_NOTE = 10


def read_dialog(view: ScreenView, profile: Profile, menu: Menu) -> Dialog:
    drawn = "\n".join(view.rows[menu.top : menu.end])
    rows = [unframed(row) for row in view.rows[: menu.end]]
    words = flat(" ".join(rows[menu.top :]))
    below = flat(" ".join(rows[menu.under :]))
    rule, said, shape = _rule_for(profile, words, drawn)
    subject = read_subject(view, rule, drawn, group(said, "subject"))
    typing = rule.kind is PromptKind.QUESTION and _cursor_is_in_a_field(view, profile, menu)
    obstacle = _obstacle(profile.menus, below, drawn, typing=typing)
    choices = _choices(view, profile.menus, rule, menu.options)
    stated = flat(group(shape, "question") or "") or group(said, "question") or rule.question
    question = stated or _question(rows[menu.top : menu.first]) or words
    # In a CLI's own loop dialog, Esc keeps the check and halts the turn.
    halts = profile.menus.loop.search(drawn) is not None
    dialog = Dialog(
        kind=rule.kind,
        rule=profile.rule_name(rule.name),
        text=drawn.strip("\n"),
        question=question,
        identity=_identity(rule.kind, question, subject.anchor),
        text_score=3,
        subject=subject.text,
        subject_rows=subject.rows,
        subject_width=subject.width,
        folder=_unwrapped(group(rule.folder.search(drawn), "folder")),
        more_paths=subject.more_paths,
        truncated=subject.truncated,
        note=_note(profile.menus.note, [*rows[menu.top : menu.first], "", *rows[menu.under :]])
        or _note_without_always(profile.menus, rule, choices),
        leaves_sandbox=bool(rule.unsandboxed.search(drawn)),
        tool=group(shape, "tool") or group(said, "tool") or rule.tool,
        choices=choices,
        approve=_approve(rule, choices),
        deny=(ESCAPE,) if halts else _deny(profile.menus, rule, choices, below),
        awaits_report_ms=0 if view.status.get("state") == "blocked" else rule.awaits_report_ms,
        progress=_progress(view, profile.menus.progress, menu.first),
        words_under=" ".join(_SPELT_WORD.findall(below)),
    )
    if form := _form(view, profile, menu, rule, stated or ""):
        dialog = evolve(dialog, form=form, question=form.question or question)
        if rule.kind is PromptKind.QUESTION:
            dialog = evolve(dialog, identity=f"{rule.kind}:{letters(form.question)}:")
    if obstacle:
        blocked = tuple(evolve(choice, keys=None) for choice in choices)
        return evolve(dialog, obstacle=obstacle, approve=None, choices=blocked)
    return dialog


def _form(
    view: ScreenView, profile: Profile, menu: Menu, rule: DialogRule, question: str
) -> Form | None:
    def kind_of(label: str) -> OptionKind:
        return _kind_of(label, profile.menus, rule)

    if profile.forms.chrome is NOTHING:
        return None
    if rule.kind is PromptKind.PLAN:
        return read_plan(view, profile, menu, kind_of, question)
    return read_question(view, profile, menu, kind_of) if rule.kind is PromptKind.QUESTION else None


def _rule_for(
    profile: Profile, words: str, drawn: str
) -> tuple[DialogRule, Match | None, Match | None]:
    for rule in profile.dialog:
        if said := rule.says.search(words):
            shape = rule.drawn.search(drawn)
            if shape or rule.drawn is NOTHING:
                return rule, said, shape
    return _UNKNOWN, None, None


def _unwrapped(path: str | None) -> str | None:
    return path and "".join(row.strip() for row in path.split("\n"))


def _note(starts_one: Pattern, rows: Sequence[str]) -> str | None:
    """The CLI's note, from the row where it starts to the end of that paragraph."""
    for index in range(len(rows)) if starts_one is not NOTHING else ():
        text = flat(" ".join(takewhile(bool, rows[index : index + _ROWS_OF_A_NOTE])))
        if found := starts_one.search(text):
            return group(found, "note") or text
    return None


def _note_without_always(menus: Menus, rule: DialogRule, choices: Sequence[Choice]) -> str | None:
    """A CLI that draws no note may show that it wants a person by offering nothing lasting."""
    kinds = [each.kind for each in choices]
    is_whole = kinds[:1] == [OptionKind.ALLOW_ONCE] and kinds[-1] is OptionKind.REJECT
    is_set_aside = rule.kind in PERMISSIONS and is_whole and OptionKind.ALLOW_ALWAYS not in kinds
    return (menus.note_without_always or None) if is_set_aside else None


def _cursor_is_in_a_field(view: ScreenView, profile: Profile, menu: Menu) -> bool:
    """While the list has the keyboard, the cursor rests on the marker or under the dialog."""
    if not profile.has_own_box or (profile.shows_cursor and not view.cursor_visible):
        return False
    # A field would swallow a digit, but arrows leave it.
    by_arrows = menu.options and not any(option.number for option in menu.options)
    if by_arrows or not menu.first <= view.cursor_row < menu.end - 1:
        return False
    return profile.shows_cursor or view.cursor_index > indent(unframed(view.rows[view.cursor_row]))


def _obstacle(menus: Menus, below: str, drawn: str, *, typing: bool) -> str | None:
    if menus.obstacle.search(below):
        return "a draft in the input box has the keyboard"
    if typing or menus.editing.search(drawn):
        return "a text field in the dialog has the keyboard"
    return None


def _question(above: Sequence[str]) -> str:
    """The lowest paragraph that asks, or else the dialog's heading."""
    paragraphs = [flat(text) for text in "\n".join(above).split("\n\n")]
    prompt = (found[0] for found in map(_ASKS.match, reversed(paragraphs)) if found)
    return next(prompt, None) or next((flat(row) for row in above if _WORD.search(row)), "")


def _identity(kind: PromptKind, question: str, subject: str) -> str:
    asked = squeezed(_TIMER.sub("", question))
    if not _ASKS.fullmatch(asked):
        asked = asked[:_LETTERS_THAT_FIT_ANY_WIDTH]
    return f"{kind}:{asked}:{subject}"


def _choices(
    view: ScreenView, menus: Menus, rule: DialogRule, options: Sequence[Option]
) -> tuple[Choice, ...]:
    selected = next((index for index, option in enumerate(options) if option.selected), None)
    choices = (
        Choice(
            id=option.number or str(index + 1),
            label=option.label,
            kind=_kind_of(option.label, menus, rule),
            keys=_keys(view, rule.pick or menus.pick, option, index, selected),
        )
        for index, option in enumerate(options)
    )
    return tuple(evolve(c, keys=None) if rule.terminal_only.fits(c.label) else c for c in choices)


def _kind_of(label: str, menus: Menus, rule: DialogRule) -> OptionKind:
    if rule.kind is PromptKind.QUESTION:
        return OptionKind.OTHER
    kinds = (
        (rule.approve, OptionKind.ALLOW_ONCE),
        (rule.deny, OptionKind.REJECT),
        (menus.reject, OptionKind.REJECT),
        (menus.allow_always, OptionKind.ALLOW_ALWAYS),
        (menus.allow_once, OptionKind.ALLOW_ONCE),
    )
    return next((kind for words, kind in kinds if words.fits(label)), OptionKind.OTHER)


def _keys(
    view: ScreenView, pick: Pick, option: Option, index: int, selected: int | None
) -> Keys | None:
    if pick is Pick.SHORTCUT and (shortcut := _SHORTCUT.search(option.label)):
        return (shortcut[1],)
    if pick is not Pick.ARROWS and option.number and len(option.number) == 1:
        return (option.number,)
    if selected is None:
        return None
    direction = ("DC" if pick is Pick.SIDEWAYS else "AB")[index > selected]
    arrow = ("\x1bO" if view.application_cursor_keys else "\x1b[") + direction
    return (*[arrow] * abs(index - selected), "\r")


def _keys_of(choices: Sequence[Choice], label: Pattern) -> Keys | None:
    return next((choice.keys for choice in choices if label.fits(choice.label)), None)


def _only(choices: Sequence[Choice], kind: OptionKind) -> Keys | None:
    found = [choice.keys for choice in choices if choice.kind is kind]
    return found[0] if len(found) == 1 else None


def _approve(rule: DialogRule, choices: Sequence[Choice]) -> Keys | None:
    """Only a person answers an unknown menu, so only there may the key be guessed by label."""
    if rule.kind is PromptKind.OTHER and rule.approve is NOTHING:
        return _only(choices, OptionKind.ALLOW_ONCE)
    return _keys_of(choices, rule.approve)


def _deny(menus: Menus, rule: DialogRule, choices: Sequence[Choice], hint: str) -> Keys | None:
    if keys := _keys_of(choices, rule.deny):
        return keys
    if rule.deny_key:
        return (rule.deny_key,)
    return (ESCAPE,) if menus.escape.search(hint) else _only(choices, OptionKind.REJECT)


def _progress(view: ScreenView, marks: Pattern, end: int) -> str:
    found = (marks.search(row) for row in view.rows[:end] if marks.fits(row))
    return "|".join(mark[0] for mark in found if mark)
