"""GitHub Copilot CLI."""

from pathlib import Path

from unstuck.adapters.base import Adapter, ConversationStore, Start, first_records
from unstuck.adapters.copilot_hooks import CopilotHooks
from unstuck.adapters.usage import UsageFormat, moment, tokens
from unstuck.core.spending import Entry
from unstuck.parsing.convert import Json
from unstuck.process.running import Process, with_descendants


class _Conversations(ConversationStore):
    """A process marks each conversation that it has open with `inuse.<pid>.lock`."""

    @property
    def _folder(self) -> Path:
        home = self.project / (self.env.get("COPILOT_HOME") or self.home / ".copilot")
        return home / "session-state"

    def is_stored(self, id: str) -> bool:
        files = self._folder.glob(f"{id}/events.jsonl")
        records = (record for file in files for record in first_records(file))
        return any(record.get("type") == "user.message" for record in records)

    def current(self, root: Process, start: Start, last: str | None) -> str | None:
        for process in with_descendants(root):
            locks = self._folder.glob(f"*/inuse.{process.pid}.lock")
            # A killed process leaves its lock behind, and its pid is used again.
            if own := [lock for lock in locks if lock.stat().st_mtime >= start.at]:
                return max(own, key=_last_used).parent.name
        return last


def _last_used(lock: Path) -> float:
    return max(file.stat().st_mtime for file in (lock, *lock.parent.glob("events.jsonl")))


def _read_usage(record: Json, _: Path) -> Entry:
    """Copilot's `cost` counts premium requests, and is not money."""
    counts = record["data"][_COUNTS[record["type"]]]
    usage = tokens(counts["inputTokens"], counts.get("cacheReadTokens"), counts["outputTokens"])
    return Entry(moment(record["timestamp"]), usage, key=str(record["id"]))


_COUNTS = {"session.usage_record": "usage", "session.compaction_complete": "compactionTokensUsed"}
_USAGE = UsageFormat(_read_usage, (b'"inputTokens"',))
ADAPTER = Adapter(conversations=_Conversations, hooks=CopilotHooks, usage=_USAGE)
