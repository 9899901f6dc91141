"""Qwen Code's tools."""

from unstuck.adapters.calls import CallReader, Toolset
from unstuck.core.hooks import ToolCall
from unstuck.parsing.convert import Json


class QwenTools(Toolset):
    def read_call(self, reader: CallReader, event: Json) -> ToolCall:
        text = reader.text
        match reader.tool:
            case "run_shell_command" | "monitor":
                return reader.command("command", text("directory", "."))
            case "write_file":
                return reader.write(text("file_path"), text("content"))
            case "edit":
                return reader.replace(text("file_path"), [reader.arguments], "replace_all")
            case "notebook_edit":
                return reader.edit_without_diff(text("notebook_path"))
            case "read_file":
                return reader.read(text("file_path"))
            case "grep_search" | "glob" | "list_directory":
                return reader.read(text("path", "."))
            case "web_fetch":
                return reader.fetch(text("url"))
        return reader.other()
