"""Gemini CLI's hooks.

It has no flag for hooks, and skips a system file that root does not own. So they are an extension,
the same for every launch, which does nothing unless `UNSTUCK_HOOK` names an agent's folder.
"""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import ClassVar

from unstuck import limits
from unstuck.adapters.calls import text_in
from unstuck.adapters.gemini_tools import GeminiTools
from unstuck.adapters.hooks import (
    FOLDER_VARIABLE,
    HookDialect,
    Option,
    keep_file,
    literal,
    name_of,
)
from unstuck.core.hooks import HoldBy, HookKind, HookReply
from unstuck.parsing.convert import Json
from unstuck.parsing.regular_files import open_regular

_MANIFEST = {
    "name": "unstuck",
    "version": "1.0.0",
    "description": "Hooks for agents that Unstuck starts. They do nothing elsewhere.",
}


class GeminiHooks(HookDialect):
    events: ClassVar = {
        "SessionStart": HookKind.SESSION,
        "BeforeAgent": HookKind.TURN_STARTED,
        "BeforeTool": HookKind.CALL,
        "Notification": HookKind.ASKED,
        "AfterTool": HookKind.CALL_ENDED,
        "AfterAgent": HookKind.TURN_ENDED,
    }
    headless = ("-p", "--prompt")
    tools = GeminiTools()

    @property
    def hold_by(self) -> HoldBy:
        """With nobody to ask, `ask` hangs."""
        in_ci = "true" in (self.site.env.get("CI"), self.site.env.get("GITHUB_ACTIONS"))
        return HoldBy.DENY if in_ci or self.site.has(*self.headless) else HoldBy.ASK

    @property
    def asks_without_server(self) -> bool:
        """One extension serves every launch, and `ask` would override the user's `deny` rules."""
        return False

    def handler(self, event: str, folder: str | None = None) -> Json:
        variable = f'"${FOLDER_VARIABLE}"'
        handler = super().handler(event, variable)
        command = f"[ -z {variable} ] || {handler['command']}"
        return handler | {
            "name": "unstuck",
            "command": command,
            "timeout": handler["timeout"] * 1000,
        }

    def install(self) -> Mapping[str, str]:
        home = self.site.cwd / (self.site.env.get("GEMINI_CLI_HOME") or self.site.home)
        extension = home / ".gemini/extensions/unstuck"
        manifest = extension / "gemini-extension.json"
        if manifest.exists() and json.loads(manifest.read_bytes()) != _MANIFEST:
            raise ValueError(f"{extension} is another extension")
        keep_file(extension / "hooks/hooks.json", json.dumps(self.settings(), indent=2))
        keep_file(manifest, json.dumps(_MANIFEST, indent=2))
        return {FOLDER_VARIABLE: str(self.site.folder)}

    def arguments(self, options: Sequence[Option]) -> Sequence[Option]:
        for at, option in enumerate(options):
            # Right before the user's own, so that it can't take a prompt for another name.
            if name_of(option) in ("-e", "--extensions"):
                return [*options[:at], literal("--extensions=unstuck"), *options[at:]]
        return options

    def write_reply(self, reply: HookReply) -> Json:
        return {"decision": reply.decision, "reason": reply.reason}

    def read_text(self, kind: HookKind, event: Json) -> str:
        """The event's own answer has pieces repeated, and the transcript's is clean."""
        if kind is HookKind.TURN_ENDED:
            return _last_answer(text_in(event, "transcript_path", ""))
        return super().read_text(kind, event)


def _last_answer(transcript: str) -> str:
    with suppress(OSError, ValueError), open(transcript, "rb", opener=open_regular) as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - limits.USER_FILE_BYTES))
        for line in reversed(file.read().splitlines()):
            record = json.loads(line) if line.strip() else {}
            if record.get("type") in ("gemini", "user"):
                return text_in(record, "content") if record["type"] == "gemini" else ""
    return ""
