"""Gemini CLI."""

import glob
import hashlib
import json
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from typing import Any

from unstuck.adapters.base import (
    CLOCK_SLACK_S,
    Adapter,
    ConversationStore,
    Start,
    first_records,
    read_json,
    read_records,
)
from unstuck.adapters.gemini_hooks import GeminiHooks
from unstuck.adapters.trust import TrustList
from unstuck.adapters.usage import UsageFormat, moment, tokens
from unstuck.core.spending import Entry
from unstuck.parsing.convert import Json
from unstuck.process.running import Process

_SWITCH_COMMAND = re.compile(r"/(?:clear|new|resume|chat)\b")


class _Conversations(ConversationStore):
    """No file names the process. But `logs.json` lists every message under the id that the process
    started with, even after a /clear. So find the chat file with the first message after that."""

    needs_repairs = True
    _followed: dict[str, Any] | None = None
    """The message by which the current conversation was found."""

    def is_stored(self, id: str) -> bool:
        return any(
            _header(file).get("sessionId", id) == id and any(map(_typed_text, first_records(file)))
            for file in self._files(id)
        )

    def repair(self, id: str) -> None:
        """Put back a missing header. At start-up Gemini deletes chat files with no message, even a
        running Gemini's. That one then writes a new file with no header, which can't be resumed."""
        for file in self._files(id):
            if not _header(file) and any(map(_typed_text, first_records(file))):
                digest = hashlib.sha256(bytes(self.project)).hexdigest()
                header = {"sessionId": id, "projectHash": digest, "kind": "main"}
                with file.open("a", encoding="utf-8") as lines:
                    lines.write(f"\n{json.dumps(header)}\n")

    def current(self, root: Process, start: Start, last: str | None) -> str | None:
        log = read_json(self._project_folder() / "logs.json") or ()
        recent = list(takewhile(lambda entry: _time(entry) > start.at, reversed(log)))[::-1]
        typed = [entry for entry in recent if entry["sessionId"] == start.id]
        switches = [n for n, entry in enumerate(typed) if _SWITCH_COMMAND.match(entry["message"])]
        after_switch = typed[switches[-1] :] if switches else []
        first = next((entry for entry in after_switch if entry["message"][:1] not in "/!"), None)
        if first is None or first == self._followed:
            return last
        found = list(self._files_with_message(first))
        if len(found) != 1:
            return None
        self._followed = first
        return _header(found[0]).get("sessionId")

    def _files_with_message(self, entry: dict[str, Any]) -> Iterator[Path]:
        for file in self._project_folder().glob("chats/session-*.jsonl"):
            if file.stat().st_mtime > _time(entry) - CLOCK_SLACK_S and any(
                _typed_text(record) == entry["message"]
                and -1 <= _time(record) - _time(entry) < CLOCK_SLACK_S
                for record in read_records(file, containing='"user"')
            ):
                yield file

    def _files(self, id: str) -> Iterator[Path]:
        return self._project_folder().glob(f"chats/session-*-{id[:8]}.jsonl")

    def _project_folder(self) -> Path:
        folder = self.project / (self.env.get("GEMINI_CLI_HOME") or self.home) / ".gemini"
        projects = (read_json(folder / "projects.json") or {}).get("projects", {})
        return folder / "tmp" / str(projects.get(str(self.project), self.project.name))


def _header(file: Path) -> dict[str, Any]:
    records = read_records(file, containing='"projectHash"')
    return next((record for record in records if "sessionId" in record), {})


def _typed_text(record: dict[str, Any]) -> str:
    """What a person typed, or nothing if the record is of another kind."""
    if record.get("type") != "user" or not isinstance(record.get("content"), list):
        return ""
    text = next((part["text"] for part in record["content"] if "text" in part), "")
    return "" if text.startswith("<session_context>") else text


def _time(record: dict[str, Any]) -> float:
    return datetime.fromisoformat(record["timestamp"]).timestamp()


def _read_usage(record: Json, _: Path) -> Entry:
    counts = record["tokens"]
    usage = tokens(counts["input"], counts.get("cached"), counts["output"], counts.get("thoughts"))
    return Entry(moment(record["timestamp"]), usage, key=str(record["id"]))


def _subagent_files(transcript: Path) -> Iterator[Path]:
    """Their folder has the conversation's whole id, and the transcript's name ends in its start."""
    return transcript.parent.glob(f"{glob.escape(transcript.stem[-8:])}-*/*.jsonl")


_USAGE = UsageFormat(_read_usage, (b'"tokens"',), _subagent_files)
_TRUST = TrustList("GEMINI_CLI_TRUSTED_FOLDERS_PATH", "GEMINI_CLI_HOME", ".gemini", ".gemini")
ADAPTER = Adapter(conversations=_Conversations, hooks=GeminiHooks, usage=_USAGE, trust_list=_TRUST)
