"""Builds a `ToolCall` from the tool's name and arguments in a hook's event."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar
from urllib.parse import unquote, urlsplit

from attrs import evolve, frozen

from unstuck import limits
from unstuck.adapters.diffs import Edit, changes_of
from unstuck.adapters.patches import parse_patch
from unstuck.core.hooks import CallKind, ToolCall
from unstuck.parsing.convert import Json
from unstuck.shapes import ChangeKind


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
    respell: Callable[[str], str] = str
    """What the CLI makes of a path before it uses it."""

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
        call = self._edit(paths, (Edit.of_replacing(each, replacements) for each in paths))
        return evolve(call, in_part=any(old for old, _, _ in replacements))

    def patch(self, name: str) -> ToolCall:
        files = parse_patch(self.text(name), self._locate)
        paths = [path for file in files for path in (file.path, file.moved_to) if path]
        call = self._edit(paths, (edit for file in files for edit in file.edits()))
        in_part = all(file.kind is ChangeKind.UPDATE and not file.moved_to for file in files)
        return evolve(call, in_part=in_part)

    def edit_without_diff(self, path: str) -> ToolCall:
        return evolve(self.other(), kind=CallKind.EDIT, paths=(self._locate(path),))

    def fetch(self, address: str) -> ToolCall:
        return evolve(self.other(), address=address)

    def risky(self, does: str) -> ToolCall:
        """A tool that the guard holds, with the sentence "The tool `NAME` does"."""
        name = self.tool[: limits.NAME_CHARACTERS]
        return evolve(self.other(), risk=f"The tool `{name}` {does}.")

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
        if (path := path.strip()).startswith("file://"):
            path = unquote(urlsplit(path).path)
        if "\0" in (path := self.respell(path)):
            raise ValueError("a path holds a NUL")
        whole = Path(self.cwd, self.home + path[1:] if path.partition("/")[0] == "~" else path)
        plain = os.path.normpath(whole)
        if ".." in whole.parts and os.path.realpath(whole) != os.path.realpath(plain):
            raise ValueError("a path has `..` after a link, so it may mean either of two files")
        return plain


Read = Callable[[CallReader], ToolCall]

harmless: Read = CallReader.other
"""For a tool that changes nothing of the user's, or does so only by calls that are reported."""


def command_in(name: str, folder: str) -> Read:
    return lambda reader: reader.command(name, reader.text(folder, "."))


def read_of(name: str, default: str | None = None) -> Read:
    return lambda reader: reader.read(reader.text(name, default))


def write_of(path: str, content: str) -> Read:
    return lambda reader: reader.write(reader.text(path), reader.text(content))


def edit_of(path: str) -> Read:
    return lambda reader: reader.edit_without_diff(reader.text(path))


def fetch_of(name: str) -> Read:
    return lambda reader: reader.fetch(reader.text(name))


def risky(does: str) -> Read:
    return lambda reader: reader.risky(does)


def exit_worktree(reader: CallReader) -> ToolCall:
    """Without `discard_changes`, the CLI itself refuses to remove a worktree that holds work."""
    if reader.arguments.get("action") != "keep" and reader.arguments.get("discard_changes"):
        return reader.risky("deletes a worktree with its uncommitted work and its branch")
    return reader.other()


class Toolset:
    """One CLI's tools. One of its own that is not listed is held: it could do anything."""

    readers: ClassVar[Mapping[str, Read]]
    """By the names that hooks report. It also lists tools of other versions, and opt-in ones."""

    def is_users_own(self, name: str) -> bool:
        """Whether the tool is one that the user has added, as an MCP server's is."""
        return name.startswith("mcp__")

    def reader_for(self, name: str) -> Read | None:
        return self.readers.get(name) or (harmless if self.is_users_own(name) else None)

    def read_call(self, reader: CallReader, event: Json) -> ToolCall | None:
        """The call of an event that has one. None drops the event."""
        read = self.reader_for(reader.tool) or risky("is new to Unstuck, so it can't be judged")
        return read(reader)


def _encodable(text: str) -> str:
    """JSON can hold half a surrogate pair, which no file or client would take."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
