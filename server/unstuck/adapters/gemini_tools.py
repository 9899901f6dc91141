"""Gemini CLI's tools."""

import json
import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import ClassVar
from urllib.parse import unquote

from attrs import evolve

from unstuck import limits
from unstuck.adapters import calls
from unstuck.adapters.calls import CallReader, Toolset, text_in
from unstuck.core.hooks import Question, QuestionRow, ToolCall
from unstuck.guard.tables import by_name
from unstuck.parsing.convert import Json

_DIALOG_TOOLS = {"Confirm Web Fetch": "web_fetch", "Confirm: GoogleSearch": "google_web_search"}


def _command(reader: CallReader) -> ToolCall:
    call = reader.command("command", reader.text("dir_path", "."))
    return evolve(call, leaves_sandbox=bool(reader.arguments.get("additional_permissions")))


def _replace(reader: CallReader) -> ToolCall:
    path = reader.text("file_path")
    call = reader.replace(path, [reader.arguments], "allow_multiple")
    if (
        reader.text("old_string")
        and not Path(path).is_absolute()
        and not Path(call.paths[0]).exists()
    ):
        cause = f"There is no `{path}`, so Gemini CLI would edit a file of that name elsewhere."
        return evolve(call, fault=cause)
    return call


def _fetch(reader: CallReader) -> ToolCall:
    addresses = re.findall(r"\S+://\S+", reader.text("url", "") or reader.text("prompt"))
    return reader.fetch(addresses[0]) if len(addresses) == 1 else reader.other()


def _ask(reader: CallReader) -> ToolCall:
    return evolve(reader.other(), questions=_questions(reader.arguments))


class GeminiTools(Toolset):
    readers: ClassVar = by_name(
        {
            "run_shell_command": _command,
            "write_file": calls.write_of("file_path", "content"),
            "replace": _replace,
            "read_file": calls.read_of("file_path"),
            "read_many_files": lambda reader: reader.read(*reader.arguments["include"]),
            "list_directory glob grep_search search_file_content": calls.read_of("dir_path", "."),
            "web_fetch": _fetch,
            "ask_user": _ask,
            """invoke_agent delegate_to_agent codebase_investigator cli_help generalist
            complete_task activate_skill enter_plan_mode exit_plan_mode update_topic write_todos
            save_memory google_web_search get_internal_docs list_background_processes
            read_background_output list_mcp_resources read_mcp_resource tracker_create_task
            tracker_update_task tracker_get_task tracker_list_tasks tracker_add_dependency
            tracker_visualize""": calls.harmless,
        }
    )

    def is_users_own(self, name: str) -> bool:
        return name.startswith(("mcp_", "discovered_tool_"))

    def read_call(self, reader: CallReader, event: Json) -> ToolCall | None:
        if event["hook_event_name"] == "Notification":
            return _asked_about(reader, event.get("details") or {})
        if mcp := event.get("mcp_context"):
            return _mcp(reader, text_in(mcp, "server_name"), text_in(mcp, "tool_name"))
        return super().read_call(evolve(reader, respell=partial(_respelt, reader.cwd)), event)


def _respelt(cwd: str, path: str) -> str:
    """Gemini CLI drops the `@` of a mention unless a file has it, and decodes percent escapes."""
    if path.startswith("@") and path != "@" and not Path(cwd, path).exists():
        first = re.split(r"[\\/]", path)[0]
        if first == "@" or not Path(cwd, first).exists():
            path = path[1:].lstrip("\\/")
    path = _decoded(path)
    if _decoded(path) != path:
        raise ValueError("a path is percent-encoded twice, so it may mean either of two files")
    return path


def _decoded(path: str) -> str:
    """A single invalid escape leaves all of them as they are."""
    with suppress(UnicodeError):
        return path if re.search(r"(?i)%(?![0-9a-f]{2})", path) else unquote(path, errors="strict")
    return path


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
