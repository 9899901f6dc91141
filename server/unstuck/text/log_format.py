"""The format of the server's logs. A separate module, since `logging` is slow to import."""

from __future__ import annotations

import logging

from unstuck.text.escaping import printable
from unstuck.text.masking import mask_secrets


class EscapingFormatter(logging.Formatter):
    """Masks secrets. A message is one line, and a traceback's lines are indented, so that none can
    pass for a message."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        return printable(super().formatMessage(record))

    def format(self, record: logging.LogRecord) -> str:
        return "\n  ".join(map(printable, mask_secrets(super().format(record)).split("\n")))
