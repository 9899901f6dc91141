"""GitHub Copilot CLI's tools."""

from typing import ClassVar

from attrs import evolve

from unstuck.adapters import calls
from unstuck.adapters.calls import CallReader, Toolset
from unstuck.core.hooks import ToolCall
from unstuck.guard.tables import by_name
from unstuck.parsing.convert import Json


def _command(reader: CallReader) -> ToolCall:
    bypasses = bool(reader.arguments.get("requestSandboxBypass"))
    return evolve(reader.command("command"), leaves_sandbox=bypasses)


def _edit(reader: CallReader) -> ToolCall:
    text = reader.text
    if "input" in reader.arguments:
        return reader.patch("input")
    if "old_str" in reader.arguments:
        edit = {"old_string": text("old_str"), "new_string": text("new_str", "")}
        return reader.replace(text("path"), [edit], "replace_all")
    return reader.edit_without_diff(text("path", "") or text("file_path"))


def _search(reader: CallReader) -> ToolCall:
    paths = reader.arguments.get("paths") or reader.text("path", ".")
    return reader.read(*([paths] if isinstance(paths, str) else paths))


class CopilotTools(Toolset):
    """Some tools have Claude Code's name when they are called, and their own when asked about."""

    readers: ClassVar = by_name(
        {
            "Bash bash": _command,
            "Write create": calls.write_of("path", "file_text"),
            "Edit edit apply_patch str_replace_editor": _edit,
            "Read view show_file": calls.read_of("path"),
            "Grep grep rg Glob glob": _search,
            "WebFetch web_fetch": calls.fetch_of("url"),
            "write_bash": calls.risky("types into a running program"),
            "extensions_manage extensions_reload": calls.risky("changes the CLI's own extensions"),
            "invoke_canvas_action": calls.risky("runs an action of an extension"),
            """read_bash stop_bash list_bash Agent task read_agent list_agents write_agent skill
            AskUserQuestion ask_user TodoWrite update_todo WebSearch web_search report_intent sql
            session_store_sql fetch_copilot_cli_documentation exit_plan_mode task_complete lsp
            manage_schedule store_memory vote_memory read_memories context_board read_inbox
            send_inbox tool_search_tool list_canvas_capabilities open_canvas run_dynamic_workflow
            dynamic_workflows_manage create_pull_request""": calls.harmless,
        }
    )

    def is_users_own(self, name: str) -> bool:
        return "-" in name

    def read_call(self, reader: CallReader, event: Json) -> ToolCall | None:
        """An MCP tool is `server-tool` when it is called, and `server/tool` when asked about."""
        return super().read_call(evolve(reader, tool=reader.tool.replace("/", "-")), event)
