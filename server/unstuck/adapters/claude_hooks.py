"""Claude Code's hooks."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from attrs import evolve

from unstuck.adapters.claude_tools import ClaudeTools
from unstuck.adapters.hooks import HookDialect, Option, literal, name_of
from unstuck.adapters.results import last_number
from unstuck.core.hooks import HoldBy, HookEvent, HookKind
from unstuck.parsing.convert import Json

_SETTINGS = "plugin/hooks/hooks.json"
_NEVER_ASKS = "dontAsk"
"""This mode refuses what it would ask about, and a hook's `ask` would loosen that."""


class ClaudeHooks(HookDialect):
    events: ClassVar = {
        "SessionStart": HookKind.SESSION,
        "UserPromptSubmit": HookKind.TURN_STARTED,
        "PreToolUse": HookKind.CALL,
        "PermissionRequest": HookKind.ASKED,
        "PostToolUse": HookKind.CALL_ENDED,
        "PostToolUseFailure": HookKind.CALL_ENDED,
        "SubagentStop": HookKind.SUBAGENT_ENDED,
        "Stop": HookKind.TURN_ENDED,
        "StopFailure": HookKind.TURN_FAILED,
    }
    headless = ("-p", "--print")
    switched_off_by = ("--bare", "--safe-mode")
    tools = ClaudeTools()
    # A prefix is the user's own program around each hook. Behind a pipe, `ask` becomes a refusal.
    reads_stdout_if = (
        '[ -z "$CLAUDE_CODE_SHELL_PREFIX" ] && [ "$CLAUDE_CODE_ENTRYPOINT" != sdk-cli ]'
    )

    @property
    def hold_by(self) -> HoldBy:
        return HoldBy.DENY if self.site.has(*self.headless) else HoldBy.ASK

    @property
    def asks_without_server(self) -> bool:
        modes = (each for each in self.site.options if name_of(each) == "--permission-mode")
        never_asks = any(mode[-1].text.endswith(_NEVER_ASKS) for mode in modes)
        return super().asks_without_server and not never_asks

    def files(self) -> Mapping[str, Json]:
        return {
            _SETTINGS: self.settings(),
            "plugin/.claude-plugin/plugin.json": {"name": "unstuck"},
        }

    def arguments(self, options: Sequence[Option]) -> Sequence[Option]:
        """Only one `--settings` counts, and paths in the user's are relative to its own folder.
        So beside one, the hooks are a plugin. Otherwise they are not: a policy may forbid those."""
        if any(name_of(option) == "--settings" for option in options):
            return [literal(f"--plugin-dir={self.site.folder / 'plugin'}"), *options]
        return [literal("--settings", str(self.site.folder / _SETTINGS)), *options]

    def read_event(self, event: Json, number: int) -> HookEvent | None:
        heard = super().read_event(event, number)
        if heard and event.get("permission_mode") == _NEVER_ASKS:
            return evolve(heard, hold_by=HoldBy.DENY)
        return heard

    def exit_code_in(self, event: Json, text: str) -> int | None:
        if event.get("error"):
            return last_number(r"\AExit code (\d{1,9})", text.partition("\n")[0])
        response = event["tool_response"]
        return None if isinstance(response, dict) and response.get("backgroundTaskId") else 0

    def read_text(self, kind: HookKind, event: Json) -> str:
        text = super().read_text(kind, event)
        return "" if text.startswith("<task-notification>") else text
