"""The parts of a prompt as lines: its options, the files that it changes, their diff, its plan."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from unstuck.cli.drawing import wording
from unstuck.cli.drawing.lines import Line, Style
from unstuck.cli.drawing.patches import patch_line

if TYPE_CHECKING:
    from unstuck.cli.client.wire import FileChange, Prompt


def whole_prompt(prompt: Prompt) -> list[Line]:
    title = wording.request_of(prompt)
    parts = (plain_lines(title, Style.BOLD), file_lines(prompt), details(prompt), options(prompt))
    rest = [Line("… only its terminal has the rest", Style.YELLOW)] if prompt["truncated"] else []
    return [line for part in (*parts, rest) if part for line in (Line(), *part)][1:]


def options(prompt: Prompt, ticked: Collection[str] | None = None) -> list[Line]:
    """`ticked` stands in for the boxes that are ticked in the terminal."""
    lines = []
    for option in prompt["options"]:
        if option["takesText"]:
            continue
        on = option["checked"] if ticked is None else option["id"] in ticked
        box = f"[{'x' if on else ' '}] " if prompt["multiSelect"] else ""
        about = Line(f"  {option['description'] or ''}".rstrip(), Style.DIM)
        lines.append(Line(f"{option['id']} ", Style.BOLD) + f"{box}{option['label']}" + about)
    return lines


def file_lines(prompt: Prompt) -> list[Line]:
    lines = []
    for change in prompt["changes"]:
        marks = [row[:1] for row in _hunks(change)]
        path = change["path"].removeprefix(f"{prompt['cwd']}/")
        lines.append(
            Line(f"{change['kind']} {path} ")
            + Line(f" +{marks.count('+')}", Style.GREEN)
            + Line(f" -{marks.count('-')}", Style.RED)
            + Line(" and more" if change["truncated"] else "", Style.DIM)
        )
    return lines


def details(prompt: Prompt) -> list[Line]:
    """The plan, or the diff in colour."""
    if plan := prompt["plan"]:
        return plain_lines(plan)
    return list(_diff(prompt))


def plain_lines(text: str, style: Style = Style.PLAIN) -> list[Line]:
    return [Line(row.expandtabs(4), style) for row in text.split("\n")]


def _diff(prompt: Prompt) -> Iterator[Line]:
    changes = prompt["changes"]
    for change in changes:
        if len(changes) > 1:
            yield Line(change["path"], Style.BOLD)
        yield from map(patch_line, _hunks(change))
        if change["truncated"]:
            yield Line("… the rest of this diff can't be shown", Style.YELLOW)


def _hunks(change: FileChange) -> list[str]:
    """The diff's rows without its header. A later `---` is a removed line that starts with `--`."""
    rows = change["diff"].removesuffix("\n").split("\n") if change["diff"] else []
    has_header = [row[:4] for row in rows[:2]] == ["--- ", "+++ "]
    return rows[2:] if has_header else rows
