"""OpenCode's tools."""

from typing import ClassVar

from unstuck.adapters import calls
from unstuck.adapters.calls import CallReader, Toolset
from unstuck.core.hooks import ToolCall
from unstuck.guard.tables import by_name


def _edit(reader: CallReader) -> ToolCall:
    edit = {"old_string": reader.text("oldString"), "new_string": reader.text("newString")}
    return reader.replace(reader.text("filePath"), [reader.arguments | edit], "replaceAll")


class OpenCodeTools(Toolset):
    readers: ClassVar = by_name(
        {
            "bash": calls.command_in("command", folder="workdir"),
            "write": calls.write_of("filePath", "content"),
            "edit": _edit,
            "multiedit": calls.edit_of("filePath"),
            "apply_patch patch": lambda reader: reader.patch("patchText"),
            "read lsp": calls.read_of("filePath"),
            "grep glob list": calls.read_of("path", "."),
            "webfetch": calls.fetch_of("url"),
            """task skill question todoread todowrite websearch codesearch plan_enter plan_exit
            invalid list_mcp_resources list_mcp_resource_templates read_mcp_resource
            execute StructuredOutput""": calls.harmless,
        }
    )

    def is_users_own(self, name: str) -> bool:
        """An MCP tool is `server_tool`, and has no other mark."""
        return "_" in name
