"""The server's log, on stderr. Many clients never read that, so a full pipe loses lines."""

from __future__ import annotations

import contextlib
import logging
import os
import select

from unstuck.text.log_format import EscapingFormatter

_STDERR = 2


class _NonBlockingHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        data = f"{self.format(record)}\n".encode(errors="replace")
        with contextlib.suppress(OSError):
            for start in range(0, len(data), select.PIPE_BUF):
                if not select.select([], [_STDERR], [], 0)[1]:
                    return
                os.write(_STDERR, data[start : start + select.PIPE_BUF])


def start_logging() -> None:
    handler = _NonBlockingHandler()
    handler.setFormatter(EscapingFormatter("%(asctime)s unstuck %(levelname)s: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    # pygls logs a traceback for every error reply, and message bodies.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
