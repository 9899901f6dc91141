"""Divides a screen into the regions that a profile's rules apply to.

A CLI indents whatever its model and its tools print, so a row at the margin starts an entry that
the CLI itself drew. The entries at the live end that are chrome make the status; the one above
them is the last thing that happened.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from attrs import evolve, frozen
from wcwidth import wcswidth

from unstuck.detect.readers.box import Box
from unstuck.detect.readers.colour import colour_of
from unstuck.detect.rows import columns, end_of, unframed
from unstuck.profiles.pattern import NOTHING, Match
from unstuck.profiles.schema import Conditions, Profile, Transcript
from unstuck.terminal.view import ScreenView

_TAIL_ROWS = 6


@frozen
class Regions:
    text: dict[str, str]
    content: tuple[str, ...]
    last_row: int
    """Where the last entry starts."""
    colour: Callable[[], str]
    """The last entry's colour. Computed on demand, since few rules need it."""

    def match(self, conditions: Conditions) -> list[Match] | None:
        matches = []
        for region, pattern in conditions.given:
            found = pattern.find(self._text_of(region))
            if found is None:
                return None
            matches.append(found)
        return matches or None

    def any_match(self, conditions: Conditions) -> bool:
        return any(pattern.find(self._text_of(region)) for region, pattern in conditions.given)

    def _text_of(self, region: str) -> str:
        return self.colour() if region == "colour" else self.text[region]


def main_pane(view: ScreenView, profile: Profile) -> ScreenView:
    """The screen without a scrollbar or a panel at its right."""
    scrollbar, rows = profile.transcript.scrollbar, view.rows
    if sidebar := profile.transcript.sidebar.search(rows[0]):
        return _without_sidebar(view, wcswidth(sidebar[0]))
    last_row = rows[max(0, end_of(rows, len(rows)) - 1)]
    if foot := profile.transcript.sidebar_foot.search(last_row):
        width = wcswidth(foot[0])
        return evolve(view, rows=tuple(columns(row, 0, width) for row in rows), cols=width)
    if view.alternate_screen and scrollbar is not NOTHING:
        return evolve(view, rows=tuple(map(scrollbar.without, rows)))
    return view


def divide(view: ScreenView, profile: Profile, box: Box | None, end: int) -> Regions:
    rows, transcript = view.rows, profile.transcript
    bottom = end_of(rows, box.top) if box else end
    status = _status_start(rows, transcript, bottom)
    said = end_of(rows, status)
    last = _entry_start(rows, transcript, said)
    text = {
        "status": "\n".join(rows[status:bottom]),
        "last": "\n".join(rows[last:said]),
        "footer": "\n".join(rows[box.end : end]) if box else "",
        "placeholder": box.placeholder if box else "",
        "tail": "" if box and profile.has_own_box else _tail(rows, bottom),
        "screen": "\n".join(rows[:end]),
        "cursor": "shown" if view.cursor_visible else "hidden",
        "title": view.title,
        "report": " ".join(f"{name}={value}" for name, value in view.status.items()),
    }
    return Regions(
        text, content_of(rows[:said], profile), last, partial(colour_of, view, last, said)
    )


def content_of(rows: Sequence[str], profile: Profile) -> tuple[str, ...]:
    return tuple(map(profile.transcript.animation.without, rows))


def _without_sidebar(view: ScreenView, column: int) -> ScreenView:
    """The sidebar ends at a rule that crosses it, so an imitation can't cut a command short."""
    rows, rule = view.rows, "─" * (column + 1)
    end = next((index for index, row in enumerate(rows) if row.startswith(rule)), len(rows))
    beside = (_left_of(row, column) for row in rows[:end])
    return evolve(view, rows=(*beside, *rows[end:]), cols=view.cols if rows[end:] else column)


@lru_cache(1024)
def _left_of(row: str, column: int) -> str:
    dividers = (index for index, character in enumerate(row[: column + 1]) if character == "│")
    cut = next((index for index in dividers if wcswidth(row[:index]) == column), len(row))
    return row[:cut].rstrip()


def _status_start(rows: Sequence[str], transcript: Transcript, bottom: int) -> int:
    start = end = bottom
    while end:
        entry = _entry_start(rows, transcript, end)
        if not transcript.chrome.fits("\n".join(rows[entry:end])):
            break
        start, end = entry, end_of(rows, entry)
    return start


def _entry_start(rows: Sequence[str], transcript: Transcript, end: int) -> int:
    starts_one = transcript.entry.fits
    return next((index for index in range(end - 1, -1, -1) if starts_one(rows[index])), 0)


def _tail(rows: Sequence[str], bottom: int) -> str:
    filled = [row for row in map(unframed, rows[max(0, bottom - 3 * _TAIL_ROWS) : bottom]) if row]
    return "\n".join(filled[-_TAIL_ROWS:])
