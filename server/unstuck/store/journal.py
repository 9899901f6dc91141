"""An append-only file of JSON Lines that several servers share, and that rotates.

Each record is one `O_APPEND` write, so writers need no lock and none can block another. A kill
or a full disk can tear only the last line; the next writer starts a new one, and readers skip it.
"""

from __future__ import annotations

import contextlib
import errno
import fcntl
import os
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Generic, TypeVar

from unstuck.parsing.regular_files import open_regular_or_null
from unstuck.store.records import dump_record, load_record, naming_failures, open_private

T = TypeVar("T")

ROTATE_AT_BYTES = 8 * 1024 * 1024
ROTATED_FILES = 5


class Journal(Generic[T]):
    def __init__(self, path: Path, shape: type[T], rotate_at: int = ROTATE_AT_BYTES) -> None:
        self.path = path
        self._shape = shape
        self._rotate_at = rotate_at

    def append(self, record: T) -> None:
        line = dump_record(record)
        with naming_failures(self.path):
            descriptor = open_private(self.path, os.O_RDWR | os.O_APPEND | os.O_NONBLOCK)
            try:
                size = os.fstat(descriptor).st_size
                if size and os.pread(descriptor, 1, size - 1) != b"\n":
                    line = b"\n" + line
                if os.write(descriptor, line) < len(line):
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
                if size + len(line) >= self._rotate_at:
                    self._rotate(descriptor)
            finally:
                os.close(descriptor)

    def newest_first(self, containing: str = "") -> Iterator[T]:
        """`containing` skips other lines unparsed, which keeps a search quick."""
        wanted = containing.encode() or b"{"
        for path in self._generations():
            data = _contents(path)
            end = len(data)
            while (found := data.rfind(wanted, 0, end)) >= 0:
                end = data.rfind(b"\n", 0, found) + 1
                line_end = data.find(b"\n", found)
                with contextlib.suppress(ValueError):
                    yield load_record(data[end : line_end if line_end >= 0 else None], self._shape)

    def _generations(self) -> list[Path]:
        older = (self.path.with_name(f"{self.path.name}.{n + 1}") for n in range(ROTATED_FILES))
        return [self.path, *older]

    def _rotate(self, descriptor: int) -> None:
        # The record is safe by now. If another server is rotating, or it fails, a later one tries.
        with contextlib.suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not os.path.samestat(os.fstat(descriptor), self.path.stat()):
                return
            for newer, older in reversed(list(pairwise(self._generations()))):
                if newer.exists():
                    newer.replace(older)


def _contents(path: Path) -> bytes:
    with (
        naming_failures(path),
        contextlib.suppress(FileNotFoundError),
        open(path, "rb", opener=open_regular_or_null) as file,
    ):
        return file.read()
    return b""
