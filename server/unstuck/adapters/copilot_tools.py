"""GitHub Copilot CLI's tools."""

from attrs import evolve

from unstuck.adapters.calls import CallReader, Toolset
from unstuck.core.hooks import ToolCall
from unstuck.parsing.convert import Json


class CopilotTools(Toolset):
    def read_call(self, reader: CallReader, event: Json) -> ToolCall:
        text = reader.text
        match reader.tool:
            case "Bash" | "bash":
                return reader.command("command")
            case "edit":
                return reader.edit_without_diff(text("file_path"))
            case "Write":
                return reader.write(text("path"), text("file_text"))
            case "Edit" if "input" in reader.arguments:
                return reader.patch("input")
            case "Edit" if "old_str" in reader.arguments:
                edit = {"old_string": text("old_str"), "new_string": text("new_str", "")}
                return reader.replace(text("path"), [edit], "replace_all")
            case "Edit":
                return reader.edit_without_diff(text("path"))
            case "Read":
                return reader.read(text("path"))
            case "Grep" | "Glob":
                paths = reader.arguments.get("paths") or text("path", ".")
                return reader.read(*([paths] if isinstance(paths, str) else paths))
            case "WebFetch":
                return reader.fetch(text("url"))
        # An MCP tool is `server-tool` when it is called, and `server/tool` when it is asked about.
        return evolve(reader, tool=reader.tool.replace("/", "-")).other()
