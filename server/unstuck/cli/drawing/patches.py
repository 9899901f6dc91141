"""A unified diff in colour."""

from __future__ import annotations

from collections.abc import Iterator

from unstuck.cli.drawing.lines import Line, Style

_STYLES = {"diff ": Style.BOLD, "@@": Style.CYAN, "+": Style.GREEN, "-": Style.RED}


def patch_lines(patch: str) -> Iterator[Line]:
    return map(patch_line, patch.split("\n")[:-1])


def patch_line(row: str) -> Line:
    style = next((it for start, it in _STYLES.items() if row.startswith(start)), Style.PLAIN)
    return Line(row.removesuffix("\r").expandtabs(4), style)
