"""One agent's state and latest output, in a file with no name that the keeper holds.

    a flag for missed output | output, padded with NULs | lines of JSON

The PTY is read straight into the mapped file, so there is no moment at which output has left the
PTY and would be lost with the server. Each line holds the values that have changed, and a line that
is cut off never counted. When the file fills up it is written afresh, and meanwhile a spare file
has a copy. So the keeper gets both files once, and saving never waits for it.
"""

from __future__ import annotations

import json
import mmap
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from unstuck.process.unnamed_file import unnamed_file

VERSION = 1
OUTPUT_BYTES = 256 * 1024
CHANGES_BYTES = 1024 * 1024

_MISSED_OUTPUT, _OUTPUT = 0, 1


class Contents(NamedTuple):
    values: dict[str, Any]
    output: bytes
    missed_output: bool


class Journal:
    """Raises OSError when it can't be written."""

    def __init__(self, descriptors: Sequence[int] = ()) -> None:
        self.descriptors = list(descriptors)
        """The file, and the spare."""
        self._map: mmap.mmap | None = None
        self._end = self._appended = 0

    @property
    def is_begun(self) -> bool:
        return self._map is not None

    @property
    def is_filling_up(self) -> bool:
        return self.is_begun and (self._end > OUTPUT_BYTES / 2 or self._appended > CHANGES_BYTES)

    def contents(self) -> Contents | None:
        """None if the last server could not write any."""
        return next(filter(None, map(_read, self.descriptors)), None)

    def begin(self, values: Mapping[str, str], output: bytes) -> None:
        """Replaces the contents. `values` are JSON already."""
        while len(self.descriptors) < 2:
            # A journal holds the agent's environment and screen, which should not reach the disk.
            self.descriptors.append(unnamed_file("unstuck-journal"))
        file, spare = self.descriptors
        self._end, self._appended = min(_OUTPUT + len(output), OUTPUT_BYTES), 0
        # Written out in full, since a full disk must not show up as a fault in the mapping.
        head = (bytes([self._end == OUTPUT_BYTES]) + output)[:OUTPUT_BYTES].ljust(
            OUTPUT_BYTES, b"\0"
        )
        self._unmap()
        for each in (spare, file):
            os.ftruncate(each, 0)
            _append(each, head + _line({"version": str(VERSION), **values}))
        os.ftruncate(spare, 0)
        self._map = mmap.mmap(file, OUTPUT_BYTES)
        # A read into a page that is not mapped yet could be cut short by the kill.
        self._map[:] = head

    def read_from(self, terminal: int, most: int) -> bytes:
        """Like `os.read`, but keeps the output. A flood that doesn't fit is noted as missed."""
        if self._map is None:
            return os.read(terminal, most)
        if self._end == OUTPUT_BYTES:
            self._map[_MISSED_OUTPUT] = True
            return os.read(terminal, most)
        start = self._end
        with memoryview(self._map) as whole, whole[start : start + most] as room:
            self._end += os.readv(terminal, [room])
        return self._map[start : self._end]

    def append(self, values: Mapping[str, str]) -> None:
        line = _line(values)
        self._appended += len(line)
        _append(self.descriptors[0], line)

    def erase(self) -> None:
        self._unmap()
        for each in self.descriptors:
            os.ftruncate(each, 0)

    def close(self) -> None:
        self._unmap()
        while self.descriptors:
            os.close(self.descriptors.pop())

    def _unmap(self) -> None:
        if self._map is not None:
            self._map.close()
        self._map = None


def _append(descriptor: int, data: bytes) -> None:
    os.lseek(descriptor, 0, os.SEEK_END)
    while data:
        data = data[os.write(descriptor, data) :]


def _read(descriptor: int) -> Contents | None:
    data = os.pread(descriptor, os.fstat(descriptor).st_size, 0)
    values: dict[str, Any] = {}
    for line in data[OUTPUT_BYTES:].split(b"\n")[:-1]:
        values |= json.loads(line)
    if not values:
        return None
    if (version := values.pop("version", None)) != VERSION:
        raise ValueError(f"an agent's journal has version {version}; this Unstuck reads {VERSION}")
    output = data[_OUTPUT:OUTPUT_BYTES].rstrip(b"\0")
    return Contents(values, output, bool(data[_MISSED_OUTPUT]))


def _line(values: Mapping[str, str]) -> bytes:
    return ("{" + ",".join(f'"{name}":{text}' for name, text in values.items()) + "}\n").encode()
