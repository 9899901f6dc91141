"""Qwen Code."""

from pathlib import Path

from unstuck import limits
from unstuck.adapters.base import Adapter, ConversationStore, Start, first_records, read_json
from unstuck.adapters.qwen_hooks import QwenHooks
from unstuck.adapters.trust import TrustList
from unstuck.adapters.usage import UsageFormat, moment, tokens
from unstuck.core.spending import Entry
from unstuck.parsing.convert import Json
from unstuck.process.running import Process, with_descendants
from unstuck.text.masking import plain_line


class _Conversations(ConversationStore):
    """Beside each conversation, `<id>.runtime.json` names the process that last opened it."""

    @property
    def _folder(self) -> Path:
        named = self.env.get("QWEN_RUNTIME_DIR") or self.env.get("QWEN_HOME")
        return self.project / (named or self.home / ".qwen") / "projects"

    def is_stored(self, id: str) -> bool:
        files = self._folder.glob(f"*/chats/{id}.jsonl")
        return any(record.get("type") == "user" for file in files for record in first_records(file))

    def current(self, root: Process, start: Start, last: str | None) -> str | None:
        files = self._folder.glob("*/chats/*.runtime.json")
        records = [read_json(file) for file in files if file.stat().st_mtime >= start.at]
        for process in with_descendants(root):
            if own := [record for record in records if record["pid"] == process.pid]:
                return str(max(own, key=lambda record: record["started_at"])["session_id"])
        return last


def _read_usage(record: Json, _: Path) -> Entry | None:
    told = record["systemPayload"]["uiEvent"]
    if told["event.name"] == "qwen-code.api_error":
        error = plain_line(told["error_message"], limits.FINDING_CHARACTERS)
        return Entry(moment(record["timestamp"]), error=error)
    whole, output = told["input_token_count"], told["output_token_count"]
    # Providers differ in whether the output includes the thoughts, and the total always does.
    output = max(output, (told.get("total_token_count") or 0) - whole)
    usage = tokens(whole, told.get("cached_content_token_count"), output)
    return Entry(moment(record["timestamp"]), usage, key=str(record["uuid"]))


_USAGE = UsageFormat(_read_usage, (b'"qwen-code.api_response"', b'"qwen-code.api_error"'))
_TRUST = TrustList("QWEN_CODE_TRUSTED_FOLDERS_PATH", "QWEN_HOME", "", ".qwen")
ADAPTER = Adapter(conversations=_Conversations, hooks=QwenHooks, usage=_USAGE, trust_list=_TRUST)
