"""Reads asciicast v2 and v3 files, plain or gzipped, and text files of a screen."""

from __future__ import annotations

import gzip
import io
import json
import math
import shlex
import zlib
from pathlib import Path
from typing import Any

import regex
from attrs import evolve, frozen
from wcwidth import wcswidth

from unstuck import limits
from unstuck.core.hooks import HookEvent
from unstuck.errors import FileError, UnstuckError
from unstuck.parsing.user_files import decode
from unstuck.store.records import load_record

SCREEN_SECONDS = 8.0
"""How long a text file's screen is replayed: enough for the lowest-scoring prompt to count."""

_UNCLOSED = regex.compile(r'\s*\[(?!.*"\s*\][\s,]*$).*')
# Version 1 is one JSON object, most often on many lines, with its events under "stdout".
_VERSION_1 = regex.compile(r'(?s)\s*\{(?=.{0,10000}?"stdout"\s*:\s*\[).*?"version"\s*:\s*1\b')
_SIZE = regex.compile(r"\s*([0-9]{1,9})\s*[xX]\s*([0-9]{1,9})\s*")


@frozen
class Event:
    at: float
    """Seconds from the start."""
    code: str
    """`o` for output, `i` for a person's keys, `r` for a resize, `x` for the exit, `h` for a
    hook's event, and `a` for a person's `approve` or `deny` of a held call."""
    data: str


@frozen
class Recording:
    cols: int
    rows: int
    events: tuple[Event, ...]
    duration: float | None = None
    started: float = 0
    """In epoch seconds."""
    command: tuple[str, ...] = ()
    warning: str | None = None


def load_recording(path: Path, *, or_screen: bool = False) -> Recording:
    try:
        with path.open("rb") as file:
            data = file.read(limits.RECORDING_BYTES + 1)
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.RECORDING_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise FileError(path, getattr(error, "strerror", None) or str(error)) from None
    if len(data) > limits.RECORDING_BYTES:
        raise FileError(path, f"is over the limit of {limits.RECORDING_BYTES} bytes")
    text = decode(data, path, may_be_cut=True)
    if _VERSION_1.match(text):
        advice = "convert it to version 2 or 3 with `asciinema convert`"
        raise FileError(path, f"is asciicast version 1, which is not read; {advice}")
    is_cast = ".cast" in path.suffixes or regex.match(r'\s*\{.*"version"', text)
    return _screen(text, path) if or_screen and not is_cast else parse_recording(text, path)


def parse_recording(text: str, file: object) -> Recording:
    """A last line that is cut off, as a killed recorder leaves it, is dropped."""
    lines = [
        (number, line)
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip() and not line.startswith("#")
    ]
    if not lines:
        raise FileError(file, "is empty")
    number, events, at = lines[0][0], [], 0.0
    try:
        header = _header(lines[0][1])
        recording = _from_header(header)
        for number, line in lines[1:]:
            try:
                item = json.loads(line)
            except ValueError:
                if number == lines[-1][0] and _UNCLOSED.fullmatch(line):
                    warning = f"{file}, line {number}: is cut off, and was left out"
                    recording = evolve(recording, warning=warning)
                    break
                raise ValueError("is not JSON") from None
            time, code, data = _event(item)
            at = _seconds(at + time if header["version"] == 3 else max(at, time), "the time")
            events.append(Event(at, code, data))
    except (ValueError, UnstuckError) as error:
        raise FileError(file, str(error), number) from None
    except RecursionError:
        raise FileError(file, "is nested too deeply", number) from None
    return evolve(recording, events=tuple(events))


def size_of(data: str) -> tuple[int, int]:
    found = _SIZE.fullmatch(data)
    if not found:
        raise ValueError(f"a resize must be like 80x24, not {data[:20]!r}")
    return _size(int(found[1]), int(found[2]))


def hook_event_of(data: str) -> HookEvent:
    # Version 0.2.0 recorded a kind of its own for a dialog that comes before its call.
    data = data.replace('"kind": "asked_first"', '"kind": "asked"', 1)
    try:
        return load_record(data.encode(errors="replace"), HookEvent)
    except ValueError as error:
        raise ValueError(f"a hook's event can't be read ({error})") from None


def _header(line: str) -> dict[str, Any]:
    try:
        header = json.loads(line)
    except ValueError:
        header = None
    if not isinstance(header, dict):
        raise ValueError("is not an asciicast header")
    if header.get("version") not in (2, 3):
        raise ValueError(f"version: asciicast 2 or 3 is needed, not {header.get('version')!r:.20}")
    return header


def _from_header(header: dict[str, Any]) -> Recording:
    term = header.get("term")
    if header["version"] == 3:
        size = (term.get("cols"), term.get("rows")) if isinstance(term, dict) else (None, None)
    else:
        size = (header.get("width"), header.get("height"))
    duration, started, command = (header.get(name) for name in ("duration", "timestamp", "command"))
    try:
        words = tuple(shlex.split(command)) if isinstance(command, str) else ()
    except ValueError:
        words = ()
    return Recording(
        *_size(*size),
        events=(),
        duration=None if duration is None else _seconds(duration, "duration"),
        started=started if isinstance(started, int | float) and 0 <= started < 1e11 else 0,
        command=words,
    )


def _event(item: object) -> tuple[float, str, str]:
    match item:
        case [time, "x", int() as code]:
            return _seconds(time, "the time"), "x", str(code)
        case [time, str() as code, str() as data]:
            if code == "r":
                size_of(data)
            if code == "h":
                hook_event_of(data)
            if code == "x" and not regex.fullmatch(r"-?[0-9]{1,9}", data):
                raise ValueError(f"an exit status must be a number, not {data[:20]!r}")
            return _seconds(time, "the time"), code, data
    raise ValueError("an event must be [time, code, text]")


def _size(cols: Any, rows: Any) -> tuple[int, int]:
    if type(cols) is not int or type(rows) is not int or min(cols, rows) < 1:
        raise ValueError("the terminal's width and height must be whole numbers above 0")
    limits.require_screen_size(cols, rows)
    return cols, rows


def _seconds(value: Any, name: str) -> float:
    most = limits.RECORDING_SECONDS
    if type(value) not in (int, float) or not 0 <= value <= most or math.isnan(value):
        raise ValueError(f"{name} must be a number of seconds from 0 to {most}")
    return float(value)


def _screen(text: str, file: object) -> Recording:
    rows = text.rstrip("\n").split("\n")
    widest = max(max(wcswidth(row), len(row)) for row in rows)
    try:
        size = _size(max(80, widest + 4), max(24, len(rows) + 1))
    except UnstuckError as error:
        raise FileError(file, f"is too big for a screen ({error})") from None
    return Recording(*size, (Event(0, "o", "\r\n".join(rows)),), SCREEN_SECONDS)
