"""Gemini CLI's hooks.

It has no flag for hooks, and skips a system file that root does not own. So they are an extension,
the same for every launch, which does nothing unless `UNSTUCK_HOOK` names an agent's folder.
"""

import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import ClassVar

from attrs import evolve

from unstuck import limits
from unstuck.adapters.calls import CallReader, text_in
from unstuck.adapters.hooks import (
    FOLDER_VARIABLE,
    HookDialect,
    Option,
    keep_file,
    literal,
    name_of,
)
from unstuck.core.hooks import HoldBy, HookKind, HookReply, Question, QuestionRow, ToolCall
from unstuck.parsing.convert import Json
from unstuck.parsing.regular_files import open_regular

_MANIFEST = {
    "name": "unstuck",
    "version": "1.0.0",
    "description": "Hooks for agents that Unstuck starts. They do nothing elsewhere.",
}
_DIALOG_TOOLS = {"Confirm Web Fetch": "web_fetch", "Confirm: GoogleSearch": "google_web_search"}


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

    def read_call(self, reader: CallReader, event: Json) -> ToolCall | None:
        if event["hook_event_name"] == "Notification":
            return _asked_about(reader, event.get("details") or {})
        if mcp := event.get("mcp_context"):
            return _mcp(reader, text_in(mcp, "server_name"), text_in(mcp, "tool_name"))
        text = reader.text
        match reader.tool:
            case "run_shell_command":
                return reader.command("command", text("dir_path", "."))
            case "write_file":
                return reader.write(text("file_path"), text("content"))
            case "replace":
                return reader.replace(text("file_path"), [reader.arguments], "allow_multiple")
            case "read_file":
                return reader.read(text("file_path"))
            case "read_many_files":
                return reader.read(*reader.arguments["include"])
            case "list_directory" | "glob" | "grep_search" | "search_file_content":
                return reader.read(text("dir_path", "."))
            case "web_fetch":
                addresses = re.findall(r"\S+://\S+", text("url", "") or text("prompt"))
                return reader.fetch(addresses[0]) if len(addresses) == 1 else reader.other()
            case "ask_user":
                return evolve(reader.other(), questions=_questions(reader.arguments))
        return reader.other()


def _questions(arguments: Json) -> tuple[Question, ...]:
    """They only complete the screen, so those that can't be read are left to the screen."""
    if len(json.dumps(arguments, ensure_ascii=False)) <= limits.ARGUMENTS_CHARACTERS:
        with suppress(AttributeError, KeyError, TypeError, ValueError):
            asked = arguments["questions"]
            return tuple(_choice(e) for e in asked if e.get("type", "choice") == "choice")
    return ()


def _choice(asked: Json) -> Question:
    several = bool(asked.get("multiSelect"))
    rows = [
        QuestionRow(text_in(each, "label"), text_in(each, "description", ""))
        for each in asked["options"]
    ]
    if several and len(rows) > 1:
        rows.append(QuestionRow("All of the above", "Select all options", ticks_all=True))
    placeholder = text_in(asked, "placeholder", "") or "Enter a custom value"
    rows.append(QuestionRow(placeholder, takes_text=True))
    return Question(text_in(asked, "question"), tuple(rows), several)


def _asked_about(reader: CallReader, details: Json) -> ToolCall | None:
    """A dialog's event has no tool's name or arguments, but enough to find the call again."""
    reader = evolve(reader, arguments=details)
    match details.get("type"), details.get("title"):
        case "exec", _:
            return evolve(reader, tool="run_shell_command").command("command")
        case "edit", _:
            return evolve(reader, tool="write_file").edit_without_diff(reader.text("filePath"))
        case "mcp", _:
            return _mcp(reader, reader.text("serverName"), reader.text("toolName"))
        case "info", "Confirm: ReadFile" | "Confirm: ReadFolder":
            return evolve(reader, tool="read_file").read(reader.text("prompt"))
        case "info", title if title in _DIALOG_TOOLS:
            return evolve(reader, tool=_DIALOG_TOOLS[title]).other()
    return None


def _mcp(reader: CallReader, server: str, tool: str) -> ToolCall:
    return evolve(reader, tool=f"mcp__{server}__{tool}").other()


def _last_answer(transcript: str) -> str:
    with suppress(OSError, ValueError), open(transcript, "rb", opener=open_regular) as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - limits.USER_FILE_BYTES))
        for line in reversed(file.read().splitlines()):
            record = json.loads(line) if line.strip() else {}
            if record.get("type") in ("gemini", "user"):
                return text_in(record, "content") if record["type"] == "gemini" else ""
    return ""
