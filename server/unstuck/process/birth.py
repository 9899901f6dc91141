"""When a file was made. A rename keeps this time, and no edit changes it."""

from __future__ import annotations

import os
import struct
from pathlib import Path

# From statx(2). Python's `stat` has no birth time on Linux.
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _STATX_BTIME = -100, 0x100, 0x800
_STATX = struct.Struct("=I76xqI164x")
try:
    import ctypes

    _statx = getattr(ctypes.CDLL(None), "statx", None)
except ImportError:
    # A Python that was built without libffi has no ctypes.
    _statx = None


def birth_ms(path: Path, status: os.stat_result) -> float | None:
    """When a file was created, or None where the system or the file system does not say."""
    if born := getattr(status, "st_birthtime", None):
        return float(born * 1000)
    if _statx is None:
        return None
    answer = ctypes.create_string_buffer(_STATX.size)
    _statx(_AT_FDCWD, os.fsencode(path), _AT_SYMLINK_NOFOLLOW, _STATX_BTIME, answer)
    known, seconds, nanoseconds = _STATX.unpack(answer.raw)
    return seconds * 1000 + nanoseconds / 1e6 if known & _STATX_BTIME and seconds else None
