"""Reads the patch format of Codex's `apply_patch`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from attrs import Factory, define

from unstuck.adapters.diffs import Edit, text_of
from unstuck.shapes import ChangeKind

_HEADER = re.compile(r"\*\*\* (?:(Add|Update|Delete) File|Move to): (.+)")
_FRAME = re.compile(r"\*\*\* (?:Begin Patch|End Patch|End of File)|<<['\"]?EOF['\"]?|EOF")


@define
class _Hunk:
    anchor: str = ""
    """A line somewhere above it."""
    old: list[str] = Factory(list)
    new: list[str] = Factory(list)


@define
class FilePatch:
    kind: ChangeKind
    path: str
    moved_to: str | None = None
    hunks: list[_Hunk] = Factory(lambda: [_Hunk()])

    def edits(self) -> Iterator[Edit]:
        text = text_of(self.path)
        if self.kind is ChangeKind.DELETE:
            yield Edit(self.path, self.kind, text, "")
        elif self.kind is ChangeKind.ADD:
            yield Edit.of_writing(self.path, self._sides()[1])
        else:
            old, new = self._applied(text)
            if self.moved_to:
                yield Edit(self.path, ChangeKind.DELETE, text, "")
                yield Edit.of_writing(self.moved_to, new)
            else:
                yield Edit(self.path, self.kind, old, new)

    def _applied(self, text: str | None) -> tuple[str, str]:
        """The whole file before and after, or only the hunks if they are not found in it."""
        rest, done = (text or "").removesuffix("\n") + "\n", ""
        for hunk in (each for each in self.hunks if each.old or each.new):
            old, anchored = "".join(hunk.old), max(0, rest.find(hunk.anchor))
            line_start = rest.rfind("\n", 0, anchored) + 1
            at = f"\n{rest}".find(f"\n{old}", line_start) if old else len(rest)
            if text is None or at < 0:
                return self._sides()
            done, rest = done + rest[:at] + "".join(hunk.new), rest[at + len(old) :]
        return text or "", done + rest

    def _sides(self) -> tuple[str, str]:
        old = "".join(line for hunk in self.hunks for line in hunk.old)
        return old, "".join(line for hunk in self.hunks for line in hunk.new)


def parse_patch(patch: str, locate: Callable[[str], str]) -> list[FilePatch]:
    """Raises ValueError for a line that it does not know, since that might name another file."""
    files: list[FilePatch] = []
    for number, line in enumerate(patch.strip().replace("\r\n", "\n").split("\n"), 1):
        # Codex takes an indented header for one in some places, so here it always is.
        header = _HEADER.fullmatch(line.strip())
        if header and header[1]:
            files.append(FilePatch(ChangeKind(header[1].lower()), locate(header[2])))
        elif header and files and not files[-1].moved_to:
            files[-1].moved_to = locate(header[2])
        elif line.startswith("@@") and files:
            files[-1].hunks.append(_Hunk(line[2:].strip()))
        elif line[:1] in " +-" and files and not line.lstrip().startswith("*** Move to"):
            hunk = files[-1].hunks[-1]
            hunk.old += [] if line[:1] == "+" else [f"{line[1:]}\n"]
            hunk.new += [] if line[:1] == "-" else [f"{line[1:]}\n"]
        elif line.strip() and not _FRAME.fullmatch(line.strip()):
            raise ValueError(f"line {number} of the patch is not understood")
    if not files:
        raise ValueError("the patch names no file")
    return files
