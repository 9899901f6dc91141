"""Claude Code."""

from pathlib import Path

from unstuck.adapters.base import Adapter, ConversationStore, Start, first_records, read_json
from unstuck.adapters.claude_hooks import ClaudeHooks
from unstuck.adapters.claude_rules import read_ask_rules
from unstuck.adapters.claude_usage import USAGE
from unstuck.process.running import Process, with_descendants


class _Conversations(ConversationStore):
    """Each process keeps its conversation's id in `sessions/<pid>.json`."""

    @property
    def _folder(self) -> Path:
        return self.project / (self.env.get("CLAUDE_CONFIG_DIR") or self.home / ".claude")

    def is_stored(self, id: str) -> bool:
        files = self._folder.glob(f"projects/*/{id}.jsonl")
        return any(record.get("type") == "user" for file in files for record in first_records(file))

    def current(self, root: Process, start: Start, last: str | None) -> str | None:
        for process in with_descendants(root):
            record = read_json(self._folder / "sessions" / f"{process.pid}.json")
            # A killed process leaves its file behind, and its pid is used again.
            if record and record["startedAt"] / 1000 >= start.at:
                return str(record["sessionId"])
        return last


ADAPTER = Adapter(
    conversations=_Conversations, hooks=ClaudeHooks, usage=USAGE, ask_rules=read_ask_rules
)
