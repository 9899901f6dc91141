"""Codex."""

import time
from pathlib import Path
from typing import Any

from unstuck.adapters.base import (
    CLOCK_SLACK_S,
    UUID,
    Adapter,
    ConversationStore,
    Start,
    read_records,
)
from unstuck.adapters.codex_hooks import CodexHooks
from unstuck.adapters.usage import UsageFormat, moment, tokens, window
from unstuck.core.spending import Cap, Entry
from unstuck.parsing.convert import Json
from unstuck.process.running import Process, newer_runs_in, with_descendants
from unstuck.shapes.usage import QuotaWindow


class _Conversations(ConversationStore):
    """The process keeps its conversations' files open, unless Codex's shared daemon runs them."""

    _looked_at = 0.0

    @property
    def _folder(self) -> Path:
        return self.project / (self.env.get("CODEX_HOME") or self.home / ".codex")

    def is_stored(self, id: str) -> bool:
        return self._file(id) is not None

    def current(self, root: Process, start: Start, last: str | None) -> str | None:
        # A Codex process further down may be the daemon, which serves other agents too.
        terminal = next(filter(_is_codex, with_descendants(root)), root)
        files = [Path(file.path) for file in terminal.open_files()]
        rollouts = [file for file in files if file.match("rollout-*.jsonl")]
        # Take the newest: the file from before a /clear stays open. Skip subagents' files.
        for file in sorted(rollouts, key=lambda file: file.stat().st_mtime, reverse=True):
            if (metadata := self._metadata(file)).get("thread_source", "user") == "user":
                return str(metadata["id"])
        if any(file.parent.name == "thread-writer-locks" for file in files):
            return last
        return self._current_in_daemon(terminal, start, last)

    def _current_in_daemon(self, terminal: Process, start: Start, last: str | None) -> str | None:
        """The daemon doesn't record a conversation's terminal, so rule out all the others."""
        looked_at, self._looked_at = self._looked_at, time.time()
        begun = {
            marker.name
            for marker in self._folder.glob("tui-thread-reference-capabilities/*")
            if UUID.fullmatch(marker.name)
            and _uuid7_time(marker.name) >= start.at
            and not self._is_of_other_project(marker.name)
        }
        if last is None:
            is_sole = len(begun) == 1 and start.id is None and self.is_stored(*begun)
            is_ours = is_sole and not newer_runs_in(str(self.project), terminal, _is_codex)
            return begun.pop() if is_ours else None
        # If our file is still written to, a newer conversation is another agent's. If not, the
        # newer one may be ours after a /clear.
        file = self._file(last)
        is_active = file and file.stat().st_mtime > looked_at - CLOCK_SLACK_S
        return last if is_active or looked_at < start.at or begun <= {last} else None

    def _is_of_other_project(self, id: str) -> bool:
        file = self._file(id)
        return file is not None and self._metadata(file).get("cwd") not in (None, str(self.project))

    def _file(self, id: str) -> Path | None:
        return next(self._folder.glob(f"sessions/*/*/*/rollout-*-{id}.jsonl"), None)

    def _metadata(self, file: Path) -> dict[str, Any]:
        return dict(next(read_records(file), {}).get("payload", {}))


def _is_codex(process: Process) -> bool:
    return any(Path(program).name.startswith("codex") for program in process.cmdline()[:1])


def _uuid7_time(id: str) -> float:
    return int(id[:13].replace("-", ""), 16) / 1000


def _read_usage(record: Json, file: Path) -> Entry | None:
    at, payload = moment(record["timestamp"]), record["payload"]
    if record["type"] == "response_item":
        call = str(payload["call_id"])
        returns = payload["type"].endswith("_output")
        return Entry(at, call_returned=call) if returns else Entry(at, call_made=call)
    if record["type"] != "token_usage_record":
        limits = payload["rate_limits"]
        told = filter(None, (limits.get("primary"), limits.get("secondary")))
        return Entry(at, windows=tuple(_window(each, limits.get("limit_name")) for each in told))
    # A fork stamps what it copies with a new time.
    if payload["thread_id"] not in file.name:
        return None
    counts = payload["usage"]
    usage = tokens(counts["input_tokens"], counts["cached_input_tokens"], counts["output_tokens"])
    return Entry(at, usage, key=payload.get("response_id") and str(payload["response_id"]))


def _window(told: Json, model: str | None) -> QuotaWindow:
    minutes = told.get("window_minutes") or 0
    length = _WINDOWS.get(minutes, f"{minutes / 60:.3g}-hour")
    name = f"{model} {length}" if model else length
    return window(name, told["used_percent"], told.get("resets_at"))


_WINDOWS = {0: "usage", 1440: "daily", 10_080: "weekly", 43_200: "monthly"}
_USAGE = UsageFormat(
    _read_usage,
    (b'"token_usage_record"', b'"rate_limits"', b'"call_id"'),
    caps=(Cap.TOKENS, Cap.QUOTA),
)
ADAPTER = Adapter(conversations=_Conversations, hooks=CodexHooks, usage=_USAGE)
