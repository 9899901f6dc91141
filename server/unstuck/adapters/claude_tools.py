"""Claude Code's tools."""

from unstuck.adapters.calls import CallReader, Toolset
from unstuck.core.hooks import ToolCall
from unstuck.parsing.convert import Json


class ClaudeTools(Toolset):
    def read_call(self, reader: CallReader, event: Json) -> ToolCall:
        text = reader.text
        match reader.tool:
            case "Bash":
                return reader.command("command")
            case "Monitor" if "command" in reader.arguments:
                return reader.command("command")
            case "Write":
                return reader.write(text("file_path"), text("content"))
            case "Edit" | "MultiEdit":
                edits = reader.arguments.get("edits") or [reader.arguments]
                return reader.replace(text("file_path"), edits, "replace_all")
            case "NotebookEdit":
                return reader.edit_without_diff(text("notebook_path"))
            case "Read":
                return reader.read(text("file_path"))
            case "Grep" | "Glob":
                return reader.read(text("path", "."))
            case "WebFetch":
                return reader.fetch(text("url"))
        return reader.other()
