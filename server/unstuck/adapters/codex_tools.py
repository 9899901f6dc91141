"""Codex's tools."""

from unstuck.adapters.calls import CallReader, Toolset
from unstuck.core.hooks import ToolCall
from unstuck.parsing.convert import Json


class CodexTools(Toolset):
    def read_call(self, reader: CallReader, event: Json) -> ToolCall:
        match reader.tool:
            case "Bash":
                return reader.command("command")
            case "apply_patch":
                return reader.patch("command")
            case "view_image":
                return reader.read(reader.text("path"))
        return reader.other()
