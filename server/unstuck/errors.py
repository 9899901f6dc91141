"""Failures that a user or a client can act on. Each message names its cause."""

from __future__ import annotations

from enum import IntEnum


class Code(IntEnum):
    PARSE_ERROR = -32700
    INVALID_REQUEST = -32600
    METHOD_NOT_FOUND = -32601
    INVALID_PARAMS = -32602
    INTERNAL_ERROR = -32603
    UNKNOWN_AGENT = 1001
    NO_SUCH_PROMPT = 1002
    COULD_NOT_START = 1003
    AGENT_EXITED = 1004
    DIALOG_IN_THE_WAY = 1005
    LIMIT_PASSED = 1006
    TIMED_OUT = 1007
    BAD_FILE = 1008
    NO_CHECKPOINT = 1009
    CONFLICT = 1010
    TASKS_QUEUED = 1011
    NEEDS_MENDING = 1012


class UnstuckError(Exception):
    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code


class FileError(UnstuckError):
    """A config, profile, recording or stored file that can't be read or written."""

    def __init__(self, file: object, cause: str, line: int | None = None) -> None:
        where = f"{file}, line {line}" if line else file
        super().__init__(Code.BAD_FILE, f"{where}: {cause}")
