"""Where each CLI keeps its conversations, and which of them a running process is in.

These are the CLIs' private files. One that is missing or has changed its format gives no answer,
never a guess.
"""

from __future__ import annotations

import hashlib
import json
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import psutil
from attrs import frozen

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")

_HEAD_RECORDS = 200
_SAME_MOMENT_S = 10
_GEMINI_SWITCH = re.compile(r"/(?:clear|new|resume|chat)\b")


@frozen
class Start:
    """One start of an agent's process."""

    id: str | None
    """The conversation that it was started in, if that is known."""
    at: float
    """Epoch seconds."""


class Transcripts(ABC):
    @abstractmethod
    def holds(self, id: str) -> bool:
        """Whether the conversation is stored, with something in it to resume."""

    @abstractmethod
    def current(self, root: psutil.Process, start: Start, last: str | None) -> str | None:
        """The conversation that the process is in. None if it has left `last` for one unknown."""

    def mend(self, id: str) -> None:  # noqa: B027 - most CLIs leave nothing to mend
        """Undo damage that would keep the CLI from resuming the conversation."""


def transcripts_of(cli_type: str, cwd: str, env: Mapping[str, str]) -> Transcripts | None:
    home, project = Path(env.get("HOME") or Path.home()), Path(cwd).resolve()
    if cli_type == "claude":
        return _Claude(project / (env.get("CLAUDE_CONFIG_DIR") or home / ".claude"))
    if cli_type == "codex":
        return _Codex(project / (env.get("CODEX_HOME") or home / ".codex"), project)
    if cli_type == "gemini":
        return _Gemini(project / (env.get("GEMINI_CLI_HOME") or home) / ".gemini", project)
    return None


class _Claude(Transcripts):
    """Each process keeps its conversation's id in `sessions/<pid>.json`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def holds(self, id: str) -> bool:
        files = self._folder.glob(f"projects/*/{id}.jsonl")
        return any(record.get("type") == "user" for file in files for record in _head(file))

    def current(self, root: psutil.Process, start: Start, last: str | None) -> str | None:
        for process in _nearest_first(root):
            record = _document(self._folder / "sessions" / f"{process.pid}.json")
            # A killed process leaves its file behind, and its pid is used again.
            if record and record["startedAt"] / 1000 >= start.at:
                return str(record["sessionId"])
        return last


class _Codex(Transcripts):
    """The process holds its conversations' files open, unless the shared daemon does."""

    def __init__(self, folder: Path, project: Path) -> None:
        self._folder, self._project = folder, project
        self._looked_at = 0.0

    def holds(self, id: str) -> bool:
        return self._file(id) is not None

    def current(self, root: psutil.Process, start: Start, last: str | None) -> str | None:
        # Only the first counts: the daemon is the child of whichever agent started it.
        terminal = next(filter(_is_codex, _nearest_first(root)), root)
        files = [Path(file.path) for file in terminal.open_files()]
        rollouts = [file for file in files if file.match("rollout-*.jsonl")]
        # The one before a /clear stays open, and so do those of subagents.
        for file in sorted(rollouts, key=lambda file: file.stat().st_mtime, reverse=True):
            if (about := self._about(file)).get("thread_source", "user") == "user":
                return str(about["id"])
        if any(file.parent.name == "thread-writer-locks" for file in files):
            return last
        return self._in_the_daemon(terminal, start, last)

    def _in_the_daemon(
        self, terminal: psutil.Process, start: Start, last: str | None
    ) -> str | None:
        """Nothing ties a conversation to a terminal here, so only elimination is left."""
        looked_at, self._looked_at = self._looked_at, time.time()
        begun = {
            marker.name
            for marker in self._folder.glob("tui-thread-reference-capabilities/*")
            if UUID.fullmatch(marker.name)
            and _uuid7_time(marker.name) >= start.at
            and not self._is_elsewhere(marker.name)
        }
        if last is None:
            is_sole = len(begun) == 1 and start.id is None and self.holds(*begun)
            return begun.pop() if is_sole and not self._has_younger_rival(terminal) else None
        # A newer conversation is another agent's if ours still moves, and else may follow a /clear.
        file = self._file(last)
        has_moved = file and file.stat().st_mtime > looked_at - _SAME_MOMENT_S
        return last if has_moved or looked_at < start.at or begun <= {last} else None

    def _has_younger_rival(self, terminal: psutil.Process) -> bool:
        for other in psutil.process_iter():
            with suppress(psutil.Error):
                if (
                    other.create_time() >= terminal.create_time()
                    and other != terminal
                    and _is_codex(other)
                    and other.terminal() not in (None, terminal.terminal())
                    and other.cwd() == str(self._project)
                ):
                    return True
        return False

    def _is_elsewhere(self, id: str) -> bool:
        file = self._file(id)
        return file is not None and self._about(file).get("cwd") not in (None, str(self._project))

    def _file(self, id: str) -> Path | None:
        return next(self._folder.glob(f"sessions/*/*/*/rollout-*-{id}.jsonl"), None)

    def _about(self, file: Path) -> dict[str, Any]:
        return dict(next(_records(file), {}).get("payload", {}))


class _Gemini(Transcripts):
    """No file names the process. But `logs.json` lists what was typed under the id that the
    process started with, even after a /clear, and the next message leads to the file it went to."""

    def __init__(self, folder: Path, project: Path) -> None:
        self._folder, self._project = folder, project
        self._followed: dict[str, Any] | None = None

    def holds(self, id: str) -> bool:
        return any(
            _header(file).get("sessionId", id) == id and any(map(_typed_text, _head(file)))
            for file in self._files(id)
        )

    def mend(self, id: str) -> None:
        """A Gemini that starts deletes the file of another that has had no message yet. That one
        writes on without a header, so it can't be resumed, and the next start deletes it again."""
        for file in self._files(id):
            if not _header(file) and any(map(_typed_text, _head(file))):
                digest = hashlib.sha256(bytes(self._project)).hexdigest()
                header = {"sessionId": id, "projectHash": digest, "kind": "main"}
                with file.open("a", encoding="utf-8") as lines:
                    lines.write(f"\n{json.dumps(header)}\n")

    def current(self, root: psutil.Process, start: Start, last: str | None) -> str | None:
        log = _document(self._own_folder() / "logs.json") or ()
        recent = list(takewhile(lambda entry: _time(entry) > start.at, reversed(log)))[::-1]
        typed = [entry for entry in recent if entry["sessionId"] == start.id]
        switches = [n for n, entry in enumerate(typed) if _GEMINI_SWITCH.match(entry["message"])]
        after_switch = typed[switches[-1] :] if switches else []
        first = next((entry for entry in after_switch if entry["message"][:1] not in "/!"), None)
        if first is None or first == self._followed:
            return last
        found = list(self._recipients(first))
        if len(found) != 1:
            return None
        self._followed = first
        return _header(found[0]).get("sessionId")

    def _recipients(self, entry: dict[str, Any]) -> Iterator[Path]:
        for file in self._own_folder().glob("chats/session-*.jsonl"):
            if file.stat().st_mtime > _time(entry) - _SAME_MOMENT_S and any(
                _typed_text(record) == entry["message"]
                and -1 <= _time(record) - _time(entry) < _SAME_MOMENT_S
                for record in _records(file, containing='"user"')
            ):
                yield file

    def _files(self, id: str) -> Iterator[Path]:
        return self._own_folder().glob(f"chats/session-*-{id[:8]}.jsonl")

    def _own_folder(self) -> Path:
        projects = (_document(self._folder / "projects.json") or {}).get("projects", {})
        return self._folder / "tmp" / str(projects.get(str(self._project), self._project.name))


def _header(file: Path) -> dict[str, Any]:
    records = _records(file, containing='"projectHash"')
    return next((record for record in records if "sessionId" in record), {})


def _typed_text(record: dict[str, Any]) -> str:
    """What a person typed, if this record of Gemini's is that."""
    if record.get("type") != "user" or not isinstance(record.get("content"), list):
        return ""
    text = next((part["text"] for part in record["content"] if "text" in part), "")
    return "" if text.startswith("<session_context>") else text


def _time(record: dict[str, Any]) -> float:
    return datetime.fromisoformat(record["timestamp"]).timestamp()


def _is_codex(process: psutil.Process) -> bool:
    return any(Path(program).name.startswith("codex") for program in process.cmdline()[:1])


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
