"""Opens regular files only. A FIFO would block the server, or swallow what is written to it."""

from __future__ import annotations

import errno
import os
import stat
from pathlib import Path


def open_regular(path: str | Path, flags: int) -> int:
    """Open a regular file, or create it for this user alone. Usable as `open`'s `opener`."""
    descriptor = os.open(path, flags | os.O_NONBLOCK | os.O_NOCTTY, 0o600)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(errno.EINVAL, "is not a regular file", str(path))
    return descriptor


def open_regular_or_null(path: str | Path, flags: int) -> int:
    """Like `open_regular`, for a file that people may switch off with a link to /dev/null."""
    if os.path.realpath(path) == os.devnull:
        return os.open(os.devnull, flags)
    return open_regular(path, flags)
