"""Reads the line at the cursor of a plain program: a shell prompt, or a question."""

from __future__ import annotations

import re
from itertools import dropwhile, product

from attrs import evolve, frozen

from unstuck.detect.readers.line_subject import with_subject
from unstuck.detect.reading import Choice, Dialog, InputBox
from unstuck.detect.rows import end_of, flat, squeezed
from unstuck.profiles.pattern import NOTHING, group
from unstuck.profiles.schema import LineRule, Profile, Topics
from unstuck.shapes import OptionKind, PromptKind
from unstuck.terminal.view import ScreenView

_REPLY_LINE = re.compile(r"(?:\[[\w-]+\] ?)?(?:\d+% )?!?> *")
_STATED_CHOICE = re.compile(r"(?i)[\[(]y(?:es)?/no?(?:/[a-z]+)*[\])][:?]?$")
_SEARCHED_LETTERS = 400
"""A line may wrap over the whole screen, and what asks is at its end."""
_ROWS_OF_A_QUESTION = 5
_CONTEXT_ROWS = 10
"""How many lines above a question are shown with it."""
_HEADING = re.compile(r":$|^\W*(?i:warning|caution|danger)\b")
_PERSONS_PROMPT = re.compile(r"\w@\w|^[a-z]+-\d")
"""A bare `$`, `#` or `>` may as well start a warning, or the command that is asked about."""
_REPLY = re.compile(r"(?i)(?:yes|no|\w)\b")
_LIST_MARK = re.compile(r"^\s*(?:(?:\d+[.)]|[-*•+$│])\s+)+|\s*│$")
_REPORT = re.compile(r"[A-Z][a-z]+ [^|;&>]*$|\w+ [\d/]+ (?:done|ok|complete|finished|failed)\W*$")
"""A sentence or a count, whose first word may happen to name a program, as in `batch 3 done`."""
_POINTS_BACK = re.compile(
    r"(?i)\b(?:proceed|continue|apply|confirm|go ahead|carry on|go on|sure|th(?:is|at|ese|ose|em)"
    r"|it|above|following|listed|shown|changes?|plan|actions?|operations?|steps?)\b"
)
_NO_SUBJECT = re.compile(
    r"(?i)\[.*?\]|\(.\)\w*|\(.*?\)|\b(?:do|does|would|shall|should|can|may|is|are|you|i|we|want"
    r"|wish|like|to|the|all|every\w+|now|ok(?:ay)?|ready|really|please|yes|no|y|n|run|start|begin|go"
    r"|execute|accept|approve|allow|looks?|good|correct|right|anyway|still|then|so|again)\b"
)
"""A question that has no other words says nothing of what it is about."""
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
    if dialog := _own_question(view, profile, line):
        return dialog
    if _REPLY_LINE.fullmatch(line.text) and (above := end_of(view.rows, line.first)):
        return _question_over_a_reply_line(view, profile, _line_at(view, above - 1))
    if not line.has_cursor and (view.cursor_index or not view.cursor_visible):
        return None
    for rule in profile.line:
        if not rule.stands_alone and (found := rule.asks.search(line.text[-_SEARCHED_LETTERS:])):
            typed = (group(found, "typed") or "").strip()
            asks = rule.kind is PromptKind.CONFIRM or line.text.endswith("?")
            if not line.has_cursor and (typed or not asks):
                return None
            question = line.text.rstrip().removesuffix(typed)
            return _dialog(view, profile, rule, line, flat(question), typed)
    return None


def _own_question(view: ScreenView, profile: Profile, line: _Line) -> Dialog | None:
    """A CLI's line editor breaks a long question itself, so the terminal knows of no wrap."""
    rules = [rule for rule in profile.line if rule.stands_alone]
    lines = [line] if rules and line.has_cursor else []
    while 0 < len(lines) < _ROWS_OF_A_QUESTION and (first := lines[-1].first):
        if len(above := view.rows[first - 1]) < view.cols - 1:
            break
        lines.append(evolve(line, first=first - 1, text=above.ljust(view.cols) + lines[-1].text))
    for rule, each in product(rules, lines):
        if found := rule.asks.search(each.text):
            typed = (group(found, "typed") or "").strip()
            question = flat(each.text.rstrip().removesuffix(typed))
            dialog = _dialog(view, profile, rule, each, question, typed)
            has_subject = rule.subject is not NOTHING
            return with_subject(dialog, view, rule, each.first) if has_subject else dialog
    return None


def _question_over_a_reply_line(view: ScreenView, profile: Profile, line: _Line) -> Dialog | None:
    offered = _STATED_CHOICE.search(line.text)
    rule = next((rule for rule in profile.line if offered and rule.asks.search(offered[0])), None)
    if not (offered and rule):
        return None
    dialog = evolve(_dialog(view, profile, rule, line, flat(line.text), ""), over_a_reply_line=True)
    # A question with a default may have had its bare Enter already, so only a person answers.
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
    alone = rule.stands_alone
    shown, whole = ((), True) if alone else _printed_for(view, profile, line.first, question)
    dialog = Dialog(
        kind=_kind_of(rule, profile.topics, question[-_SEARCHED_LETTERS:]),
        rule=profile.rule_name(rule.name),
        text="\n".join([*_nearest(shown), question]),
        question=question,
        identity=f"line:{squeezed(question)}",
        text_score=rule.score,
        tool=rule.tool,
        choices=tuple(Choice(*answer) for answer in answers if answer[3]),
        approve=rule.approve or None,
        deny=rule.deny or None,
        at_cursor=line.has_cursor and at_end,
        on_a_line=True,
        obstacle="a reply is half typed" if typed else None,
        progress=str(view.scrolled + line.first),
    )
    if alone or rule.kind is not PromptKind.CONFIRM:
        return dialog
    return _with_what_it_refers_to(dialog, view, profile, line.first, shown, on_screen=whole)


def _with_what_it_refers_to(
    dialog: Dialog,
    view: ScreenView,
    profile: Profile,
    row: int,
    shown: tuple[str, ...],
    *,
    on_screen: bool,
) -> Dialog:
    """Add all that was printed, unless the question has its own subject and nothing is offered."""
    printed, whole = shown, on_screen
    if not on_screen:
        tall = _with_history(view)
        row += len(tall.rows) - len(view.rows)
        printed, whole = _printed_for(tall, profile, row, dialog.question)
    commands, question = profile.topics.commands, dialog.question[-_SEARCHED_LETTERS:]
    headings = (line[-_SEARCHED_LETTERS:] for line in printed if line.endswith(":"))
    offered = printed
    if commands.search(question):
        truncated = not on_screen
    elif any(map(commands.search, headings)):
        truncated = not whole
    elif _POINTS_BACK.search(question) or not re.search(r"[a-zA-Z]", _NO_SUBJECT.sub("", question)):
        # With no history left, the program has cleared the screen to start a new page.
        truncated = not whole and len(printed) > len(shown)
        offered = tuple(line for line in printed if not _REPORT.match(line))
    else:
        return dialog
    scrolled_off = printed[: len(printed) - len(shown)]
    return evolve(
        dialog,
        truncated=truncated,
        printed=(*filter(_HEADING.search, scrolled_off), *shown),
        offered=tuple(_LIST_MARK.sub("", line) for line in offered),
    )


def _with_history(view: ScreenView) -> ScreenView:
    history = view.history()
    wrapped = {row for row, (_, wraps) in enumerate(history) if wraps}
    return evolve(
        view,
        rows=(*(text for text, _ in history), *view.rows),
        wrapped=frozenset(wrapped | {row + len(history) for row in view.wrapped}),
        cursor_row=view.cursor_row + len(history),
        scrolled=max(view.scrolled - len(history), 0),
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
