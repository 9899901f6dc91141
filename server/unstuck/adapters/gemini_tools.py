"""Gemini CLI's tools."""

import json
import re
from contextlib import suppress

from attrs import evolve

from unstuck import limits
from unstuck.adapters.calls import CallReader, Toolset, text_in
from unstuck.core.hooks import Question, QuestionRow, ToolCall
from unstuck.parsing.convert import Json

_DIALOG_TOOLS = {"Confirm Web Fetch": "web_fetch", "Confirm: GoogleSearch": "google_web_search"}


class GeminiTools(Toolset):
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
