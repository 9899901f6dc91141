"""What a check has found."""

from __future__ import annotations

from enum import StrEnum, auto

from attrs import frozen

TIMEOUT_MS = 20_000
"""The time limit of each program that a check runs."""


class Status(StrEnum):
    OK = auto()
    WARNING = auto()
    PROBLEM = auto()


@frozen
class Diagnosis:
    subject: str
    status: Status
    detail: str
