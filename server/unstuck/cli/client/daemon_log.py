"""The shared server's log file. The keeper and the command that starts it need no `logging`."""

from __future__ import annotations

import logging
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler

from unstuck.cli.client.daemon import log_path, send_output_to_log
from unstuck.text.log_format import EscapingFormatter

LOG_BYTES = 1024 * 1024


def start_log() -> None:
    handler = _BoundedLog(log_path(), maxBytes=LOG_BYTES, backupCount=1)
    handler.setFormatter(EscapingFormatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(handlers=[handler], force=True)


class _BoundedLog(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        """Stray output and a crash's traceback follow the log when it rotates."""
        return send_output_to_log()
