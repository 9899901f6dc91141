"""LSP framing that finds its way back after a bad frame, so one mistake loses one message.

A header line ends in a raw line break, which valid JSON can't hold in a string. So a header that
is seen anywhere, even inside what should be a body, always starts a new message.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from unstuck import limits
from unstuck.errors import Code, UnstuckError

_LENGTH_HEADER = re.compile(rb"(?i)content-length[ \t]{0,8}:[ \t]{0,8}(\d{1,40})[ \t]{0,8}\r?\n")
_LONGEST_LENGTH_HEADER = 100
_OTHER_HEADER = re.compile(rb"(?i)(?!content-length)[\w-]+:")
_LONGEST_HEADER = 8192


def encode(message: object) -> bytes:
    body = json.dumps(message, separators=(",", ":")).encode("ascii")
    return header(len(body)) + body


def header(length: int) -> bytes:
    return b"Content-Length: %d\r\n\r\n" % length


class FrameReader:
    """Turns a stream of bytes into message bodies, and an error for each broken frame."""

    def __init__(self, limit: int = limits.MESSAGE_BYTES) -> None:
        self._limit = limit
        self._buffer = bytearray()
        self._length: int | None = None
        self._searched = 0
        self._step = self._read_header

    def feed(self, data: bytes) -> Iterator[bytes | UnstuckError]:
        self._buffer += data
        while True:
            try:
                found = self._step()
            except UnstuckError as error:
                self._length, self._step = None, self._find_next_header
                yield error
                continue
            if found is False:
                return
            if found is not True:
                yield found

    # Each step returns a body, True if it got further, or False if it needs more bytes.

    def _read_header(self) -> bytes | bool:
        end = self._buffer.find(b"\n", 0, _LONGEST_HEADER) + 1
        if not end:
            if len(self._buffer) >= _LONGEST_HEADER:
                raise _unframed()
            return False
        line = bytes(self._buffer[:end])
        if header := _LENGTH_HEADER.match(line):
            self._length = int(header[1])
        elif line.strip() and (not _OTHER_HEADER.match(line) or _LENGTH_HEADER.search(line)):
            raise _unframed()
        del self._buffer[:end]
        if self._length is not None and not line.strip():
            limits.require_within("message size in bytes", self._length, self._limit)
            self._searched, self._step = 0, self._read_body
        return True

    def _read_body(self) -> bytes | bool:
        assert self._length is not None
        early = _LENGTH_HEADER.search(
            self._buffer, self._searched, self._length + _LONGEST_LENGTH_HEADER
        )
        if early and early.start() < self._length:
            raise UnstuckError(Code.PARSE_ERROR, "the message is shorter than its Content-Length")
        if len(self._buffer) < self._length:
            self._searched = max(0, len(self._buffer) - _LONGEST_LENGTH_HEADER)
            return False
        body = bytes(self._buffer[: self._length])
        del self._buffer[: self._length]
        self._length, self._step = None, self._read_header
        return body

    def _find_next_header(self) -> bytes | bool:
        header = _LENGTH_HEADER.search(self._buffer)
        if header is None:
            del self._buffer[:-_LONGEST_LENGTH_HEADER]
            return False
        del self._buffer[: header.start()]
        self._step = self._read_header
        return True


def _unframed() -> UnstuckError:
    return UnstuckError(Code.PARSE_ERROR, "expected a Content-Length header with a number of bytes")
