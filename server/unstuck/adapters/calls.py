"""Builds a `ToolCall` from the tool's name and arguments in a hook's event."""

from __future__ import annotations

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from attrs import evolve, frozen

from unstuck import limits
from unstuck.adapters.diffs import Edit, changes_of
from unstuck.adapters.patches import parse_patch
from unstuck.core.hooks import CallKind, ToolCall
from unstuck.parsing.convert import Json


def text_in(fields: Json, name: str, default: str | None = None) -> str:
    value = default if fields.get(name) is None else fields[name]
    if not isinstance(value, str):
        raise ValueError(f"`{name}` is not text")
    return _encodable(value)


@frozen
class CallReader:
    """Each method raises ValueError for arguments that it can't read."""

    tool: str
    arguments: Json
    cwd: str
    home: str
    worktree_of: Callable[[str], str]
    with_diffs: bool

    def text(self, name: str, default: str | None = None) -> str:
        return text_in(self.arguments, name, default)

    def command(self, name: str, folder: str = ".") -> ToolCall:
        here = evolve(self, cwd=self._locate(folder))
        return evolve(here._call(CallKind.COMMAND), command=self.text(name))

    def read(self, *paths: str) -> ToolCall:
        return evolve(self._call(CallKind.READ), paths=tuple(map(self._locate, paths)))

    def write(self, path: str, content: str) -> ToolCall:
        paths = [self._locate(path)]
        return self._edit(paths, (Edit.of_writing(each, content) for each in paths))

    def replace(self, path: str, edits: Sequence[Json], everywhere: str) -> ToolCall:
        """Each edit has `old_string` and `new_string`, and maybe the switch `everywhere`."""
        paths = [self._locate(path)]
        replacements = [
            (text_in(each, "old_string"), text_in(each, "new_string"), bool(each.get(everywhere)))
            for each in edits
        ]
        return self._edit(paths, (Edit.of_replacing(each, replacements) for each in paths))

    def patch(self, name: str) -> ToolCall:
        files = parse_patch(self.text(name), self._locate)
        paths = [path for file in files for path in (file.path, file.moved_to) if path]
        return self._edit(paths, (edit for file in files for edit in file.edits()))

    def edit_without_diff(self, path: str) -> ToolCall:
        return evolve(self.other(), kind=CallKind.EDIT, paths=(self._locate(path),))

    def fetch(self, address: str) -> ToolCall:
        return evolve(self.other(), address=address)

    def other(self) -> ToolCall:
        text, most = json.dumps(self.arguments, ensure_ascii=False), limits.ARGUMENTS_CHARACTERS
        shown = text if len(text) <= most else f"{text[: most - 1]}…"
        return evolve(self._call(CallKind.TOOL), arguments=_encodable(shown))

    def _edit(self, paths: Sequence[str], edits: Iterable[Edit]) -> ToolCall:
        changes = changes_of(edits) if self.with_diffs else ()
        return evolve(self._call(CallKind.EDIT), paths=tuple(dict.fromkeys(paths)), changes=changes)

    def _call(self, kind: CallKind) -> ToolCall:
        return ToolCall(kind, self.tool, self.cwd, self.worktree_of(self.cwd))

    def _locate(self, path: str) -> str:
        if "\0" in (path := path.strip()):
            raise ValueError("a path holds a NUL")
        whole = Path(self.cwd, self.home + path[1:] if path.partition("/")[0] == "~" else path)
        plain = os.path.normpath(whole)
        if ".." in whole.parts and os.path.realpath(whole) != os.path.realpath(plain):
            raise ValueError("a path has `..` after a link, so it may mean either of two files")
        return plain


class Toolset(ABC):
    """One CLI's tools."""

    @abstractmethod
    def read_call(self, reader: CallReader, event: Json) -> ToolCall | None:
        """The call of an event that has one. None drops the event."""


def _encodable(text: str) -> str:
    """JSON can hold half a surrogate pair, which no file or client would take."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
