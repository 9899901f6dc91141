"""A stored record: a JSON object that carries its format's version."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from unstuck.errors import FileError
from unstuck.parsing.convert import from_wire, to_wire
from unstuck.parsing.regular_files import open_regular

T = TypeVar("T")

FORMAT_VERSION = 1


def dump_record(record: object) -> bytes:
    return json.dumps({"version": FORMAT_VERSION, **to_wire(record)}).encode("ascii") + b"\n"


def load_record(data: bytes, shape: type[T]) -> T:
    """Raises ValueError for a record that is damaged, or comes from a later format."""
    try:
        fields = json.loads(data)
    except RecursionError:
        raise ValueError("is nested too deeply") from None
    version = fields.pop("version", None) if isinstance(fields, dict) else None
    if version != FORMAT_VERSION:
        raise ValueError(f"has format version {version}; this Unstuck reads {FORMAT_VERSION}")
    return from_wire(fields, shape)


def open_private(path: Path, flags: int) -> int:
    """Create the file, and its folder, for this user alone."""
    try:
        return open_regular(path, flags | os.O_CREAT)
    except FileNotFoundError:
        path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        return open_regular(path, flags | os.O_CREAT)


@contextmanager
def naming_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(path, error.strerror or str(error)) from None
