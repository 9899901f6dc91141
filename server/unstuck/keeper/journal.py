"""One agent's state and latest output, in a file with no name that the keeper holds.

    a flag for missed output | output, padded with NULs | lines of JSON

The PTY is read straight into the mapped file, so there is no moment at which output has left the
PTY and would be lost with the server. Each line holds the values that have changed, and a line that
is cut off never counted. When the file fills up, a new one takes its place.
"""

from __future__ import annotations

import json
import mmap
import os
from collections.abc import Mapping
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

    def __init__(self, values: Mapping[str, str], output: bytes) -> None:
        """`values` are JSON already."""
        # It holds the agent's environment and screen, which should not reach the disk.
        self.descriptor = unnamed_file("unstuck-journal")
        self._appended = 0
        try:
            # Written out, since a full disk must not show up as a fault in the mapping.
            self._write(bytes(OUTPUT_BYTES) + _line({"version": str(VERSION), **values}))
            self._map = mmap.mmap(self.descriptor, OUTPUT_BYTES)
        except OSError:
            os.close(self.descriptor)
            raise
        # A read into a page that is not mapped yet could be cut short by the kill.
        self._map[:] = bytes(OUTPUT_BYTES)
        self._end = min(_OUTPUT + len(output), OUTPUT_BYTES)
        self._map[_OUTPUT : self._end] = output[: self._end - _OUTPUT]
        self._map[_MISSED_OUTPUT] = self._end == OUTPUT_BYTES

    @property
    def is_filling_up(self) -> bool:
        return self._end > OUTPUT_BYTES / 2 or self._appended > CHANGES_BYTES

    def read_from(self, terminal: int, most: int) -> bytes:
        """As `os.read`. A flood that doesn't fit is noted as missed."""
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
        self._write(line)

    def close(self) -> None:
        self._map.close()
        os.close(self.descriptor)

    def _write(self, data: bytes) -> None:
        while data:
            data = data[os.write(self.descriptor, data) :]


def read_journal(descriptor: int) -> Contents:
    data = os.pread(descriptor, os.fstat(descriptor).st_size, 0)
    values: dict[str, Any] = {}
    for line in data[OUTPUT_BYTES:].split(b"\n")[:-1]:
        values |= json.loads(line)
    if (version := values.pop("version", None)) != VERSION:
        raise ValueError(f"an agent's journal has version {version}; this Unstuck reads {VERSION}")
    output = data[_OUTPUT:OUTPUT_BYTES].rstrip(b"\0")
    return Contents(values, output, bool(data[_MISSED_OUTPUT]))


def _line(values: Mapping[str, str]) -> bytes:
    return ("{" + ",".join(f'"{name}":{text}' for name, text in values.items()) + "}\n").encode()
