"""OpenCode's tools."""

from unstuck.adapters.calls import CallReader, Toolset
from unstuck.core.hooks import ToolCall
from unstuck.parsing.convert import Json


class OpenCodeTools(Toolset):
    def read_call(self, reader: CallReader, event: Json) -> ToolCall:
        text = reader.text
        match reader.tool:
            case "bash":
                return reader.command("command", text("workdir", "."))
            case "write":
                return reader.write(text("filePath"), text("content"))
            case "edit":
                edit = {"old_string": text("oldString"), "new_string": text("newString")}
                return reader.replace(text("filePath"), [reader.arguments | edit], "replaceAll")
            case "apply_patch":
                return reader.patch("patchText")
            case "read":
                return reader.read(text("filePath"))
            case "grep" | "glob" | "list":
                return reader.read(text("path", "."))
            case "webfetch":
                return reader.fetch(text("url"))
        return reader.other()
