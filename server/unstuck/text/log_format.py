"""The format of the server's logs. It stands apart because `logging` is slow to import."""

from __future__ import annotations

import logging

from unstuck.text.escaping import printable


class EscapingFormatter(logging.Formatter):
    """A message is one line. A traceback's lines are indented, so none can pass for a message."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        return printable(super().formatMessage(record))

    def format(self, record: logging.LogRecord) -> str:
        return "\n  ".join(map(printable, super().format(record).split("\n")))
