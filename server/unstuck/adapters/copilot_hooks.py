"""GitHub Copilot CLI's hooks, as a plugin. Events with capitalised names are in Claude's format."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from unstuck.adapters.calls import text_in
from unstuck.adapters.copilot_tools import CopilotTools
from unstuck.adapters.hooks import HookDialect, Option, literal
from unstuck.adapters.results import last_number
from unstuck.core.hooks import HookEvent, HookKind, HookReply
from unstuck.parsing.convert import Json

_OWN_FIELDS = {
    "session_id": "sessionId",
    "cwd": "cwd",
    "tool_name": "toolName",
    "tool_input": "toolInput",
}


class CopilotHooks(HookDialect):
    events: ClassVar = {
        "SessionStart": HookKind.SESSION,
        "UserPromptSubmit": HookKind.TURN_STARTED,
        "PreToolUse": HookKind.CALL,
        "PermissionRequest": HookKind.ASKED,
        "PostToolUse": HookKind.CALL_ENDED,
        "PostToolUseFailure": HookKind.CALL_ENDED,
        "Stop": HookKind.TURN_ENDED,
        # A turn that gets over an error ends with a Stop, which overrules this.
        "ErrorOccurred": HookKind.TURN_FAILED,
    }
    headless = ("--acp", "-p", "--prompt")
    tools = CopilotTools()

    def handler(self, event: str, folder: str | None = None) -> Json:
        """Copilot refuses every call if the shell of a hook prints anything but JSON."""
        return super().handler(event, folder) | {"env": {"BASH_ENV": ""}}

    def files(self) -> Mapping[str, Json]:
        hooks = {event: [self.handler(event)] for event in self.events}
        return {
            "plugin/plugin.json": {"name": "unstuck"},
            "plugin/hooks.json": {"version": 1, "hooks": hooks},
        }

    def arguments(self, options: Sequence[Option]) -> Sequence[Option]:
        return [literal(f"--plugin-dir={self.site.folder / 'plugin'}"), *options]

    def transcripts_in(self, event: Json) -> Sequence[str]:
        """Copilot's events name the file only at a turn's end."""
        home = self.site.cwd / (self.site.env.get("COPILOT_HOME") or f"{self.site.home}/.copilot")
        conversation = text_in(event, "session_id", "")
        usual = (
            [str(home / "session-state" / conversation / "events.jsonl")] if conversation else []
        )
        return [*usual, *super().transcripts_in(event)]

    def given_by(self, event: Json) -> object:
        result = event.get("tool_result")
        text = result.get("text_result_for_llm") if isinstance(result, dict) else result
        return event.get("error") or text

    def exit_code_in(self, event: Json, text: str) -> int | None:
        return last_number(r"with exit code (\d{1,9})>\s*\Z", text)

    def write_note(self, text: str, event: Json) -> Json:
        return {"additionalContext": text}

    def write_reply(self, reply: HookReply) -> Json:
        return {"permissionDecision": reply.decision, "permissionDecisionReason": reply.reason}

    def read_event(self, event: Json, number: int) -> HookEvent | None:
        """`PermissionRequest` keeps Copilot's own format, and its own names for tools."""
        if isinstance(event, dict) and event.get("hookName") == "permissionRequest":
            event = {ours: event.get(its) for ours, its in _OWN_FIELDS.items()}
            event["hook_event_name"] = "PermissionRequest"
        return super().read_event(event, number)
