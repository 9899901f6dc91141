"""A file with no name, which stays in memory where the system allows."""

import contextlib
import os
import tempfile

_MEMORY_FOLDER = "/dev/shm"


def unnamed_file(label: str) -> int:
    # A Python that was built for an old libc lacks the call, and a sandbox may refuse it.
    if hasattr(os, "memfd_create"):
        with contextlib.suppress(OSError):
            return os.memfd_create(label)
    try:
        return _deleted_file(_MEMORY_FOLDER)
    except OSError:
        return _deleted_file(None)


def _deleted_file(folder: str | None) -> int:
    with tempfile.TemporaryFile(dir=folder) as file:
        return os.dup(file.fileno())
