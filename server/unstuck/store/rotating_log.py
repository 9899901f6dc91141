"""An append-only file of JSON Lines that several servers share, and that rotates.

Each record is one `O_APPEND` write, so writers need no lock and none can block another. A kill
or a full disk can tear only the last line; the next writer starts a new one, and readers skip it.
"""

from __future__ import annotations

import contextlib
import errno
import fcntl
import os
from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from pathlib import Path
from typing import Generic, TypeVar

from unstuck.parsing.regular_files import open_regular_or_null
from unstuck.store.privacy import ONLY_SECRETS, Privacy, Withholding
from unstuck.store.records import load_record, naming_failures, open_private

T = TypeVar("T")

ROTATE_AT_BYTES = 8 * 1024 * 1024
ROTATED_FILES = 5
BLOCK_BYTES = 32 * 1024


class RotatingLog(Generic[T]):
    privacy = Privacy()

    def __init__(self, path: Path, shape: type[T], rotate_at: int = ROTATE_AT_BYTES) -> None:
        self.path = path
        self._shape = shape
        self._rotate_at = rotate_at

    def append(self, record: T, withholding: Withholding = ONLY_SECRETS) -> None:
        line = self.privacy.dump(record, withholding)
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
        return chain.from_iterable(self.batches(containing))

    def batches(self, containing: str = "") -> Iterator[list[T]]:
        """The records, newest first, in steps short enough for the event loop. Some are empty."""
        return (list(self._records(block, containing)) for block in self._blocks())

    def newest_since(
        self, start: float, time_of: Callable[[T], float], containing: str = ""
    ) -> Iterator[T]:
        """Records since `start`. Writers interleave, so only a wholly older batch ends the scan."""
        for batch in self.batches(containing):
            recent = [record for record in batch if time_of(record) >= start]
            if batch and not recent:
                return
            yield from recent

    def _records(self, block: bytes, containing: str) -> Iterator[T]:
        wanted = containing.encode() or b"{"
        if wanted in block:
            for line in reversed(block.split(b"\n")):
                if wanted in line:
                    with contextlib.suppress(ValueError):
                        yield load_record(line, self._shape)

    def _blocks(self) -> Iterator[bytes]:
        """Every file is opened first, so that a rotation meanwhile repeats and loses nothing."""
        with contextlib.ExitStack() as opened:
            files: dict[int, tuple[Path, int]] = {}
            for path in self._generations():
                with naming_failures(path), contextlib.suppress(FileNotFoundError):
                    descriptor = open_regular_or_null(path, os.O_RDONLY)
                    opened.callback(os.close, descriptor)
                    files.setdefault(os.fstat(descriptor).st_ino, (path, descriptor))
            for path, descriptor in files.values():
                with naming_failures(path):
                    yield from _blocks_from_the_end(descriptor)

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


def _blocks_from_the_end(descriptor: int) -> Iterator[bytes]:
    """Blocks of whole lines, last first. A read inside a long line gives an empty block."""
    end = os.fstat(descriptor).st_size
    unfinished: list[bytes] = []
    while end:
        start = max(0, end - BLOCK_BYTES)
        data, end = os.pread(descriptor, end - start, start), start
        cut, newline, whole = data.partition(b"\n")
        if newline:
            yield b"".join([whole, *reversed(unfinished)])
            unfinished = []
        else:
            yield b""
        unfinished.append(cut)
    yield b"".join(reversed(unfinished))
