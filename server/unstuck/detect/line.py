"""Reads the line at the cursor of a plain program: a shell prompt, or a question."""

from __future__ import annotations

import re
from itertools import dropwhile

from attrs import evolve, frozen

from unstuck.detect.reading import Choice, Dialog, InputBox
from unstuck.detect.rows import end_of, flat, squeezed
from unstuck.profiles.pattern import group
from unstuck.profiles.schema import LineRule, Profile, Topics
from unstuck.shapes import OptionKind, PromptKind
from unstuck.terminal.view import ScreenView

_REPLY_LINE = re.compile(r"(?:\[[\w-]+\] ?)?(?:\d+% )?!?> *")
_STATED_CHOICE = re.compile(r"(?i)[\[(]y(?:es)?/no?(?:/[a-z]+)*[\])][:?]?$")
_SEARCHED_LETTERS = 400
"""A line may wrap over the whole screen, and what asks is at its end."""
_CONTEXT_ROWS = 10
"""How many lines above a question are shown with it."""
_HEADING = re.compile(r":$|^\W*(?i:warning|caution|danger)\b")
_PERSONS_PROMPT = re.compile(r"\w@\w|^[a-z]+-\d")
"""A bare `$`, `#` or `>` may as well start a warning, or the command that is asked about."""
_REPLY = re.compile(r"(?i)(?:yes|no|\w)\b")
_ASKS_AGAIN = re.compile(r"(?i)\b(?:sure|really|certain|confirm|last chance)\b")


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
            asks = rule.kind is PromptKind.CONFIRM or line.text.endswith("?")
            if not line.has_cursor and (typed or not asks):
                return None
            question = line.text.rstrip().removesuffix(typed)
            return _dialog(view, profile, rule, line, flat(question), typed)
    return None


def _question_over_a_reply_line(view: ScreenView, profile: Profile, line: _Line) -> Dialog | None:
    offered = _STATED_CHOICE.search(line.text)
    rule = next((rule for rule in profile.line if offered and rule.asks.search(offered[0])), None)
    if not (offered and rule):
        return None
    dialog = evolve(_dialog(view, profile, rule, line, flat(line.text), ""), over_a_reply_line=True)
    # One that offers a default may have had its bare Enter already, so only a person answers it.
    return dialog if offered[0].islower() else evolve(dialog, kind=PromptKind.OTHER)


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
    printed, whole = _printed_for(view, profile, line.first, question)
    offers_commands = rule.kind is PromptKind.CONFIRM and bool(
        profile.topics.commands.search(question[-_SEARCHED_LETTERS:])
    )
    return Dialog(
        kind=_kind_of(rule, profile.topics, question[-_SEARCHED_LETTERS:]),
        rule=profile.rule_name(rule.name),
        text="\n".join([*_nearest(printed), question]),
        question=question,
        identity=f"line:{squeezed(question)}",
        text_score=rule.score,
        truncated=offers_commands and not whole,
        printed=printed,
        offers_commands=offers_commands,
        choices=tuple(Choice(*answer) for answer in answers if answer[3]),
        approve=rule.approve or None,
        deny=rule.deny or None,
        at_cursor=line.has_cursor and at_end,
        on_a_line=True,
        obstacle="a reply is half typed" if typed else None,
        progress=str(view.scrolled + line.first),
    )


def _kind_of(rule: LineRule, topics: Topics, question: str) -> PromptKind:
    if rule.kind is not PromptKind.CONFIRM:
        return rule.kind
    if topics.trust.search(question):
        return PromptKind.TRUST
    return PromptKind.OTHER if topics.other.search(question) else rule.kind


def _printed_for(
    view: ScreenView, profile: Profile, end: int, question: str
) -> tuple[tuple[str, ...], bool]:
    """The lines since the last command or answered question, and whether all are on screen."""
    lines: list[str] = []
    choices = [] if _ASKS_AGAIN.search(question) else [rule for rule in profile.line if rule.deny]
    while end:
        line = _line_at(view, end - 1)
        text, end = line.text, line.first
        tail = text[-_SEARCHED_LETTERS:]
        replies = (group(rule.asks.search(tail), "typed") or "" for rule in choices)
        answered = any(map(_REPLY.match, replies))
        if answered or (_PERSONS_PROMPT.search(text) and profile.transcript.shell.fits(text)):
            return tuple(reversed(lines)), True
        lines.append(text)
    return tuple(reversed(lines)), not view.scrolled


def _nearest(printed: tuple[str, ...]) -> list[str]:
    # A long list may stand between a warning and its question.
    headings = filter(_HEADING.search, printed[:-_CONTEXT_ROWS])
    return list(dropwhile(lambda line: not line, [*headings, *printed[-_CONTEXT_ROWS:]]))
