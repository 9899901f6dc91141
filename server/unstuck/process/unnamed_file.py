"""A file with no name, which stays in memory where the system allows."""

import os
import sys
import tempfile


def unnamed_file(label: str) -> int:
    if sys.platform == "linux":
        return os.memfd_create(label)
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())
