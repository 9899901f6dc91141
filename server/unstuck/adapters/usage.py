"""Reads what is new in a CLI's transcripts. It blocks, so call it in a child.

CLIs repeat a response: for each of its parts, after a compaction, and in the file of a fork or of
a subagent. So the latest responses are remembered, and what is older than those is not counted.
"""

from __future__ import annotations

import json
import math
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from hashlib import blake2b
from pathlib import Path
from typing import Any, BinaryIO

from attrs import astuple, evolve, frozen

from unstuck import limits
from unstuck.core.spending import Bookmark, Cap, Entry, TranscriptFile
from unstuck.parsing.convert import Json
from unstuck.parsing.regular_files import open_regular
from unstuck.process.clock import epoch_now
from unstuck.shapes.usage import QuotaWindow, Usage

PLUGIN_LOG = "usage.jsonl"
"""In the agent's folder. A plugin writes there what its CLI keeps in no transcript."""
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError)
_MTIME_SLACK_MS = 5000
_LARGEST_FIGURE = 10**15


@frozen
class UsageFormat:
    read: Callable[[Json, Path], Entry | None]
    """Takes a record and its file. It may raise for a record of another shape."""
    marks: tuple[bytes, ...]
    """A line that has none of these is not parsed."""
    subagent_files: Callable[[Path], Iterable[Path]] = lambda _: ()
    """The files of a transcript that no hook is sure to name."""
    caps: tuple[Cap, ...] = (Cap.TOKENS,)
    """Those that its records can measure."""


@frozen
class News:
    entries: tuple[Entry, ...]
    bookmark: Bookmark
    is_complete: bool
    """False if a file had more than one reading takes."""


def read_news(usage_format: UsageFormat, bookmark: Bookmark) -> News:
    began, counted = epoch_now(), _Counted(bookmark.counted)
    room, entries, transcripts = limits.TRANSCRIPT_BYTES_AT_ONCE, [], []
    for transcript in _with_subagents(usage_format, bookmark):
        offset = transcript.offset
        with (
            suppress(OSError, ValueError),
            open(transcript.path, "rb", opener=open_regular) as file,
        ):
            # A file that has shrunk was written anew.
            start = offset = file.seek(offset if offset <= file.seek(0, os.SEEK_END) else 0)
            for line in _whole_lines(file, room):
                offset += len(line)
                entry = _entry_in(line, usage_format, transcript)
                if entry and (entry := counted.new_part_of(entry)):
                    entries.append(entry)
            room -= offset - start
        transcripts.append(evolve(transcript, offset=offset))
    if is_complete := room > 0:
        counted.forget_oldest()
    read_at = began if is_complete else bookmark.read_at
    kept = _latest(transcripts) if is_complete else transcripts
    entries.sort(key=lambda entry: entry.at)
    return News(tuple(entries), Bookmark(tuple(kept), counted.dump(), read_at), is_complete)


def figure(value: Any) -> Any:
    """A count or an amount, or None for whatever else a record has in its place."""
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return value if is_number and 0 <= value < _LARGEST_FIGURE else None


def tokens(whole_input: Any, cached: Any, output: Any, *more_output: Any) -> Usage | None:
    """`whole_input` includes what was cached. A request that failed is recorded with zeros."""
    whole_input, cached, output = (
        None if figure(each) is None else int(each) for each in (whole_input, cached, output)
    )
    if not (whole_input or output):
        return None
    fresh = None if whole_input is None else max(0, whole_input - (cached or 0))
    more = sum(int(figure(each) or 0) for each in more_output)
    return Usage(fresh, cached, None if output is None else output + more)


def moment(value: Any) -> int:
    """Epoch milliseconds, from an ISO time or from epoch seconds."""
    seconds: float = datetime.fromisoformat(value).timestamp() if isinstance(value, str) else value
    if not 0 < seconds < 2**33:
        raise ValueError("not a time")
    return round(seconds * 1000)


def window(name: str, percent: Any, resets: Any) -> QuotaWindow:
    resets_at = moment(resets) if resets else None
    return QuotaWindow(name[: limits.NAME_CHARACTERS], float(figure(percent)), resets_at)


class _Counted:
    def __init__(self, saved: str) -> None:
        self._horizon, self._responses = json.loads(saved or "[0, {}]")

    def new_part_of(self, entry: Entry) -> Entry | None:
        """A later record of a response may have higher counts."""
        if not (entry.usage and entry.key):
            return entry
        key = blake2b(entry.key.encode(errors="replace"), digest_size=6).hexdigest()
        if key not in self._responses and entry.at <= self._horizon:
            return None
        _, *before = self._responses.get(key, (0, None, None, None, None))
        pairs = list(zip(astuple(entry.usage), before, strict=True))
        highest: list[Any] = [old if new is None else max(new, old or 0) for new, old in pairs]
        self._responses[key] = [entry.at, *highest]
        more = (now and now - (old or 0) for now, old in zip(highest, before, strict=True))
        return None if highest == before else evolve(entry, usage=Usage(*more))

    def forget_oldest(self) -> None:
        by_age = sorted(self._responses, key=lambda key: self._responses[key][0])
        for key in by_age[: -limits.REMEMBERED_RESPONSES]:
            self._horizon = max(self._horizon, self._responses.pop(key)[0])

    def dump(self) -> str:
        return json.dumps([self._horizon, self._responses], separators=(",", ":"))


def _with_subagents(usage_format: UsageFormat, bookmark: Bookmark) -> Iterable[TranscriptFile]:
    found = {each.path: each for each in bookmark.transcripts}
    for parent in bookmark.transcripts:
        changed_since = max(parent.since, bookmark.read_at) - _MTIME_SLACK_MS
        with suppress(OSError, ValueError):
            for path in map(str, usage_format.subagent_files(Path(parent.path))):
                if path not in found and _changed_at(path) >= changed_since:
                    found[path] = evolve(parent, path=path, offset=0)
    return found.values()


def _latest(transcripts: list[TranscriptFile]) -> list[TranscriptFile]:
    return sorted(transcripts, key=lambda each: _changed_at(each.path))[-limits.TRANSCRIPTS :]


def _changed_at(path: str) -> float:
    """A transcript is named before it is written."""
    with suppress(OSError, ValueError):
        return Path(path).stat().st_mtime * 1000
    return math.inf


def _whole_lines(file: BinaryIO, room: int) -> Iterator[bytes]:
    """A line that is still being written waits. An overlong one comes in pieces."""
    while room > 0:
        line = file.readline(limits.TRANSCRIPT_LINE_BYTES)
        if not (line.endswith(b"\n") or len(line) == limits.TRANSCRIPT_LINE_BYTES):
            return
        room -= len(line)
        yield line


def _entry_in(line: bytes, usage_format: UsageFormat, transcript: TranscriptFile) -> Entry | None:
    if any(mark in line for mark in usage_format.marks):
        with suppress(*_MALFORMED):
            entry = usage_format.read(json.loads(line), Path(transcript.path))
            if entry and entry.at >= transcript.since and entry != Entry(entry.at, key=entry.key):
                return entry
    return None
