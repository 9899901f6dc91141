"""Where each CLI keeps its conversations, and which of them a running process is in.

These are the CLIs' private files. They are only read, and one that is missing or has changed its
format gives no answer, never a guess.
"""

from __future__ import annotations

import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, Protocol

import psutil

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")

_HEAD_RECORDS = 200
# A process's start time is worked out from the boot time, which is in whole seconds.
_START_SLACK_S = 2
_SAME_MOMENT_S = 10


class Transcripts(Protocol):
    def holds(self, id: str) -> bool:
        """Whether the conversation is stored, with something in it to resume."""

    def current(self, root: psutil.Process, started_as: str | None, last: str | None) -> str | None:
        """The conversation that the process is in now, given what it was started and last seen
        in. None when it has left those for one that can't be told."""


def transcripts_of(cli_type: str, cwd: str, env: Mapping[str, str]) -> Transcripts:
    home = Path(env.get("HOME") or Path.home())
    if cli_type == "claude":
        return _Claude(Path(cwd, env.get("CLAUDE_CONFIG_DIR") or home / ".claude"))
    if cli_type == "codex":
        return _Codex(Path(cwd, env.get("CODEX_HOME") or home / ".codex"))
    return _Gemini(Path(cwd, env.get("GEMINI_CLI_HOME") or home, ".gemini"), Path(cwd).resolve())


class _Claude:
    """Each process keeps its conversation's id in `sessions/<pid>.json`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def holds(self, id: str) -> bool:
        files = self._folder.glob(f"projects/*/{id}.jsonl")
        return any(record.get("type") == "user" for file in files for record in _head(file))

    def current(self, root: psutil.Process, started_as: str | None, last: str | None) -> str | None:
        for process in _nearest_first(root):
            record = _document(self._folder / "sessions" / f"{process.pid}.json")
            # A killed process leaves its file behind, and its pid is used again.
            if record and record["startedAt"] / 1000 >= process.create_time() - _START_SLACK_S:
                return str(record["sessionId"])
        return last


class _Codex:
    """The process holds its conversations' files open, unless the shared daemon does."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def holds(self, id: str) -> bool:
        return self._file(id) is not None

    def current(self, root: psutil.Process, started_as: str | None, last: str | None) -> str | None:
        # Only the first counts: the daemon is the child of whichever agent started it.
        named = (each for each in _nearest_first(root) if "codex" in Path(each.cmdline()[0]).name)
        files = [Path(file.path) for file in next(named, root).open_files()]
        rollouts = [file for file in files if file.match("rollout-*.jsonl")]
        # The one before a /clear stays open, and so do those of subagents.
        for file in sorted(rollouts, key=lambda file: file.stat().st_mtime, reverse=True):
            if (about := self._about(file)).get("thread_source", "user") == "user":
                return str(about["id"])
        if any(file.parent.name == "thread-writer-locks" for file in files):
            return last
        return self._in_the_daemon(root, started_as, last)

    def _in_the_daemon(
        self, root: psutil.Process, started_as: str | None, last: str | None
    ) -> str | None:
        """Nothing ties a conversation to a terminal here, so only elimination is left."""
        begun = [
            marker.name
            for marker in self._folder.glob("tui-thread-reference-capabilities/*")
            if UUID.fullmatch(marker.name)
            and _uuid7_time(marker.name) >= root.create_time() - _START_SLACK_S
            and not self._is_elsewhere(marker.name, root.cwd())
        ]
        if not (last or started_as) and len(begun) == 1:
            return begun[0]
        # A newer conversation is another agent's if ours still moves, and else may follow a /clear.
        file = self._file(last) if last else None
        is_moving = file and time.time() - file.stat().st_mtime < _SAME_MOMENT_S
        return last if is_moving or set(begun) <= {last} else None

    def _is_elsewhere(self, id: str, cwd: str) -> bool:
        file = self._file(id)
        return file is not None and self._about(file).get("cwd", cwd) != cwd

    def _file(self, id: str) -> Path | None:
        return next(self._folder.glob(f"sessions/*/*/*/rollout-*-{id}.jsonl"), None)

    def _about(self, file: Path) -> dict[str, Any]:
        return dict(next(_head(file), {}).get("payload", {}))


class _Gemini:
    """No file names the process. But `logs.json` lists what was typed under the id that the
    process started with, even after a /clear, and the last message leads to the file it went to."""

    def __init__(self, folder: Path, project: Path) -> None:
        self._folder, self._project = folder, project

    def holds(self, id: str) -> bool:
        for file in self._own_folder().glob(f"chats/session-*-{id[:8]}.jsonl"):
            records = list(_head(file))
            if records and records[0].get("sessionId") == id and any(map(_typed_text, records)):
                return True
        return False

    def current(self, root: psutil.Process, started_as: str | None, last: str | None) -> str | None:
        log = _document(self._own_folder() / "logs.json") or ()
        since_start = list(takewhile(lambda each: _time(each) > root.create_time(), reversed(log)))
        if not (started_as or last):
            # The user resumed one by its number. If only one has been typed into, it is that.
            ids = {entry["sessionId"] for entry in since_start}
            last = ids.pop() if len(ids) == 1 else None
        typed = [entry for entry in since_start[::-1] if entry["sessionId"] == (started_as or last)]
        switches = [n for n, entry in enumerate(typed) if _SWITCH.match(entry["message"])]
        if not switches:
            return last
        since = [entry for entry in typed[switches[-1] :] if entry["message"][:1] not in "/!"]
        if not since:
            return last
        found = set(self._recipients(since[0]))
        return found.pop() if len(found) == 1 else None

    def _recipients(self, entry: dict[str, Any]) -> Iterator[str]:
        for file in self._own_folder().glob("chats/session-*.jsonl"):
            if file.stat().st_mtime > _time(entry) - _SAME_MOMENT_S and any(
                _typed_text(record) == entry["message"]
                and -1 <= _time(record) - _time(entry) < _SAME_MOMENT_S
                for record in _records(file, containing=entry["timestamp"][:10])
            ):
                yield next(_head(file))["sessionId"]

    def _own_folder(self) -> Path:
        projects = (_document(self._folder / "projects.json") or {}).get("projects", {})
        return self._folder / "tmp" / str(projects.get(str(self._project), self._project.name))


_SWITCH = re.compile(r"/(?:clear|new|resume|chat)\b")


def _typed_text(record: dict[str, Any]) -> str:
    """What a person typed, if this record of Gemini's is that."""
    if record.get("type") != "user" or not isinstance(record.get("content"), list):
        return ""
    text = next((part["text"] for part in record["content"] if "text" in part), "")
    return "" if text.startswith("<session_context>") else text


def _time(record: dict[str, Any]) -> float:
    return datetime.fromisoformat(record["timestamp"]).timestamp()


def _uuid7_time(id: str) -> float:
    return int(id[:13].replace("-", ""), 16) / 1000


def _nearest_first(root: psutil.Process) -> Iterator[psutil.Process]:
    """The CLI comes before any CLI that it runs as a tool."""
    yield root
    yield from root.children(recursive=True)


def _document(file: Path) -> Any:
    with suppress(FileNotFoundError):
        return json.loads(file.read_bytes())
    return None


def _head(file: Path) -> Iterator[dict[str, Any]]:
    return islice(_records(file), _HEAD_RECORDS)


def _records(file: Path, containing: str = "") -> Iterator[dict[str, Any]]:
    with file.open(encoding="utf-8", errors="replace") as lines:
        for line in lines:
            # A kill can leave half a line.
            with suppress(ValueError):
                if containing in line and isinstance(record := json.loads(line), dict):
                    yield record
