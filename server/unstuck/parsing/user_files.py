"""Reads text and TOML as people really save it, and says where a file is wrong."""

from __future__ import annotations

import codecs
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import regex

from unstuck import limits
from unstuck.errors import FileError
from unstuck.parsing.convert import Json, ShapeError
from unstuck.parsing.regular_files import open_regular_or_null

T = TypeVar("T")


def read_text(path: Path) -> str:
    try:
        with open(path, "rb", opener=open_regular_or_null) as file:
            data = file.read(limits.USER_FILE_BYTES + 1)
    except OSError as error:
        raise FileError(path, error.strerror or str(error)) from None
    if len(data) > limits.USER_FILE_BYTES:
        raise FileError(path, f"is over the limit of {limits.USER_FILE_BYTES} bytes")
    return decode(data, path)


def decode(data: bytes, file: object, *, may_be_cut: bool = False) -> str:
    """UTF-8, or UTF-16 with a byte order mark, with any kind of line ending."""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        decoder = codecs.getincrementaldecoder("utf-16" if wide else "utf-8-sig")()
        text = decoder.decode(data, final=not may_be_cut)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileError(file, "is not UTF-8 text; save it as UTF-8", line) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_toml(text: str, file: object, build: Callable[[Json], T]) -> T:
    """`build` turns the table into a value, and raises ShapeError for what it can't accept."""
    try:
        return build(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).rpartition(" (at ")
        cause += "; text needs quotes" if cause == "Invalid value" else ""
        line = regex.match(r"line (\d+)", place)
        last_line = text.rstrip("\n").count("\n") + 1
        raise FileError(file, cause, int(line[1]) if line else last_line) from None
    except RecursionError:
        raise FileError(file, "is nested too deeply") from None
    except ShapeError as error:
        raise FileError(file, str(error), _line_of(text, error.path)) from None
    except ValueError as error:
        raise FileError(file, str(error)) from None


def _line_of(text: str, path: tuple[str | int, ...]) -> int | None:
    """Follow the path's names down the file, since tomllib keeps no positions."""
    found = None
    for step, following in zip(path, (*path[1:], None), strict=False):
        if isinstance(step, int):
            continue
        name = rf"(?m)^[^#\n]*?(?<![\w-])\K{regex.escape(step)}[\"']?[ \t]*[=.\]]"
        places = [match.start() for match in regex.finditer(name, text, pos=found or 0)]
        if places:
            found = places[
                following if isinstance(following, int) and following < len(places) else 0
            ]
    return None if found is None else text.count("\n", 0, found) + 1
