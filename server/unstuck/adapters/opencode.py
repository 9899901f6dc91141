"""OpenCode."""

import re
from contextlib import closing
from datetime import datetime
from pathlib import Path

from attrs import evolve

from unstuck.adapters.base import Adapter, ConversationStore, Start
from unstuck.adapters.opencode_hooks import OpenCodeHooks
from unstuck.adapters.usage import UsageFormat, figure, moment, tokens
from unstuck.core.spending import Cap, Entry
from unstuck.parsing.convert import Json
from unstuck.process.running import Process, with_descendants

_ID = re.compile(r"ses_[0-9A-Za-z]{26}")
_RUN = re.compile(rb"^timestamp=(?P<at>\S+) level=\w+ run=(?P<run>\w+) (?P<rest>.*)", re.MULTILINE)
_STEP = re.compile(rb"message=loop session\.id=(\w+)")
_LOG_BYTES = 256 * 1024


class _Conversations(ConversationStore):
    """All processes share one log. Each writes under a random name, with the conversation of
    every step of a turn."""

    _known_run: tuple[Start, bytes] | None = None

    @property
    def _folder(self) -> Path:
        return Path(self.env.get("XDG_DATA_HOME") or self.home / ".local/share") / "opencode"

    def is_stored(self, id: str) -> bool:
        """A subagent's conversation doesn't count."""
        try:
            # A Python may be built without it, and every server imports this module.
            import sqlite3
        except ImportError as error:
            raise OSError(error) from error
        address = f"{(self._folder / 'opencode.db').as_uri()}?mode=ro"
        try:
            with closing(sqlite3.connect(address, uri=True, timeout=0.1)) as database:
                query = "select 1 from session where id = ? and parent_id is null"
                return database.execute(query, (id,)).fetchone() is not None
        except sqlite3.Error as error:
            raise OSError(error) from error

    def current(self, root: Process, start: Start, last: str | None) -> str | None:
        log = (self._folder / "log/opencode.log").resolve()
        lines = _lines_before(log, log.stat().st_size)
        if not (self._known_run and self._known_run[0] == start):
            run = _last_written_by(root, log) or _only_run_since(start, lines)
            if run is None:
                return last
            self._known_run = (start, run)
        own = (line["rest"] for line in reversed(lines) if line["run"] == self._known_run[1])
        ids = dict.fromkeys(step[1].decode() for step in map(_STEP.match, own) if step)
        return next(filter(self.is_stored, ids), last)


def _last_written_by(root: Process, log: Path) -> bytes | None:
    """A file's position is the end of the process's last line. Only Linux tells it."""
    for process in with_descendants(root):
        files = (file for file in process.open_files() if file.path == str(log))
        if end := max((getattr(file, "position", 0) for file in files), default=0):
            return next((line["run"] for line in reversed(_lines_before(log, end))), None)
    return None


def _only_run_since(start: Start, lines: list[re.Match[bytes]]) -> bytes | None:
    runs = {
        line["run"]
        for line in lines
        if line["rest"].startswith(b'message="creating instance"')
        and datetime.fromisoformat(line["at"].decode()).timestamp() >= start.at
    }
    return runs.pop() if len(runs) == 1 else None


def _lines_before(log: Path, end: int) -> list[re.Match[bytes]]:
    with log.open("rb") as file:
        begin = file.seek(max(0, end - _LOG_BYTES))
        return list(_RUN.finditer(file.read(end - begin)))


def _read_usage(record: Json, _: Path) -> Entry:
    """From the plugin's log. The cost is 0 for a model whose price OpenCode does not know."""
    counts, cache = record["tokens"], record["tokens"]["cache"]
    whole = counts["input"] + cache["read"] + cache["write"]
    usage = tokens(whole, cache["read"], counts["output"], counts["reasoning"])
    usage = usage and evolve(usage, cost_usd=figure(record.get("cost")) or None)
    return Entry(moment(record["timestamp"]), usage, key=str(record["id"]))


_USAGE = UsageFormat(_read_usage, (b'"tokens"',), caps=(Cap.TOKENS, Cap.COST))
ADAPTER = Adapter(
    conversations=_Conversations, conversation_id=_ID, hooks=OpenCodeHooks, usage=_USAGE
)
