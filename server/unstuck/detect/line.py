"""Reads the line at the cursor of a plain program: a shell prompt, or a question."""

from __future__ import annotations

import re

from attrs import frozen

from unstuck.detect.pattern import group
from unstuck.detect.profile import LineRule, Profile
from unstuck.detect.reading import Choice, Dialog, InputBox
from unstuck.detect.rows import end_of, flat, squeezed
from unstuck.shapes import OptionKind, PromptKind
from unstuck.terminal.view import ScreenView

_REPLY_LINE = re.compile(r"(?:\[[\w-]+\] ?)?(?:\d+% )?!?> *")
_LETTERS_WITH_NO_DEFAULT = re.compile(r"\[y/n(?:/[a-z])*\]:$")
_SEARCHED_LETTERS = 400
"""A line may wrap over the whole screen, and what asks is at its end."""
_CONTEXT_ROWS = 10
"""The guard reads these too: a warning often stands above its question."""


@frozen
class _Line:
    first: int
    end: int
    text: str
    """With the spaces up to the cursor, which tell a prompt from a line still being printed."""
    has_cursor: bool


def shell_prompt(view: ScreenView, profile: Profile, end: int) -> tuple[InputBox, int] | None:
    """The prompt of a shell or a REPL, and its first row."""
    if view.alternate_screen or not view.cursor_visible or view.cursor_row >= end:
        return None
    line = _line_at(view, view.cursor_row)
    found = profile.transcript.shell.search(line.text)
    if not found or (line.end < end and not view.bracketed_paste):
        return None
    return InputBox(line.text[found.end() :].strip(), own=bool(group(found, "agent"))), line.first


def line_question(view: ScreenView, profile: Profile, end: int) -> Dialog | None:
    if view.alternate_screen or not end or not end - 1 <= view.cursor_row <= end:
        return None
    line = _line_at(view, end - 1)
    if _REPLY_LINE.fullmatch(line.text) and (above := end_of(view.rows, line.first)):
        return _question_over_a_reply_line(view, profile, _line_at(view, above - 1))
    if not line.has_cursor and (view.cursor_index or not view.cursor_visible):
        return None
    for rule in profile.line:
        if found := rule.asks.search(line.text[-_SEARCHED_LETTERS:]):
            typed = (group(found, "typed") or "").strip()
            if not line.has_cursor and (typed or rule.kind is not PromptKind.CONFIRM):
                return None
            question = line.text.rstrip().removesuffix(typed)
            return _dialog(view, profile, rule, line, flat(question), typed)
    return None


def _question_over_a_reply_line(view: ScreenView, profile: Profile, line: _Line) -> Dialog | None:
    """One that offers a default may have been answered with a bare Enter, so it doesn't count."""
    offered = _LETTERS_WITH_NO_DEFAULT.search(line.text)
    rule = next((rule for rule in profile.line if offered and rule.asks.search(offered[0])), None)
    return _dialog(view, profile, rule, line, flat(line.text), "") if rule else None


def _line_at(view: ScreenView, row: int) -> _Line:
    first, last = row, row
    while first - 1 in view.wrapped:
        first -= 1
    while last in view.wrapped and last + 1 < len(view.rows):
        last += 1
    has_cursor = first <= view.cursor_row <= last
    final = view.rows[last].ljust(view.cursor_index if view.cursor_row == last else 0)
    full = (row.ljust(view.cols) if row.isascii() else row for row in view.rows[first:last])
    return _Line(first, last + 1, "".join(full) + final, has_cursor)


def _dialog(
    view: ScreenView, profile: Profile, rule: LineRule, line: _Line, question: str, typed: str
) -> Dialog:
    answers = (
        ("y", "Yes", OptionKind.ALLOW_ONCE, rule.approve),
        ("n", "No", OptionKind.REJECT, rule.deny),
    )
    at_end = view.cursor_index >= len(view.rows[view.cursor_row])
    return Dialog(
        kind=rule.kind,
        rule=profile.rule_name(rule.name),
        text="\n".join([*_context(view, profile, line.first), question]),
        question=question,
        identity=f"line:{squeezed(question)}",
        text_score=rule.score,
        choices=tuple(Choice(*answer) for answer in answers if answer[3]),
        approve=rule.approve or None,
        deny=rule.deny or None,
        at_cursor=line.has_cursor and at_end,
        on_a_line=True,
        obstacle="a reply is half typed" if typed else None,
        progress=str(view.scrolled + line.first),
    )


def _context(view: ScreenView, profile: Profile, first: int) -> list[str]:
    """The rows above a question, back to the command or the answered question before it."""
    rows: list[str] = []
    for row in reversed(view.rows[max(0, first - _CONTEXT_ROWS) : first]):
        answered = any(group(rule.asks.search(row), "typed") for rule in profile.line if rule.deny)
        if answered or profile.transcript.shell.fits(row):
            break
        rows.insert(0, row)
    return rows[next((index for index, row in enumerate(rows) if row), len(rows)) :]
