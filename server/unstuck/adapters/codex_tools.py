"""Codex's tools."""

from typing import ClassVar

from attrs import evolve

from unstuck.adapters import calls
from unstuck.adapters.calls import CallReader, Toolset
from unstuck.core.hooks import ToolCall
from unstuck.guard.tables import by_name, names

_NAMESPACES = names("collaboration multi_agent_v1 clock goals message_user permissions")


def _command(reader: CallReader) -> ToolCall:
    """`write_stdin` reaches no hook, and an event doesn't tell whether a command has a terminal."""
    name = "cmd" if "cmd" in reader.arguments else "command"
    return evolve(reader.command(name, reader.text("workdir", ".")), typed_into=True)


class CodexTools(Toolset):
    readers: ClassVar = by_name(
        {
            "Bash exec_command shell_command": _command,
            "apply_patch": lambda reader: reader.patch("command"),
            "view_image": calls.read_of("path"),
            "request_permissions": calls.risky("asks for more than the sandbox allows"),
            "multi_env_copy_file": calls.risky("copies a file to or from another environment"),
            "request_plugin_install": calls.risky("installs a plugin"),
            """exec wait write_stdin update_plan tool_search web_search webrun image_genimagegen
            request_user_input request_user_input_async send_message_to_user_async spawn_agent
            send_input send_message followup_task wait_agent resume_agent interrupt_agent
            close_agent list_agents list_agent_models create_goal get_goal update_goal sleep
            curr_time get_context_remaining new_context wait_for_environment list_mcp_resources
            list_mcp_resource_templates read_mcp_resource list_available_plugins_to_install
            skillslist skillsread memorieslist memoriesread memoriessearch
            memoriesadd_ad_hoc_note codex_settingslist post read_post search_posts list_threads
            read_thread get_channels create_channel subscribe unsubscribe""": calls.harmless,
        }
    )

    def reader_for(self, name: str) -> calls.Read | None:
        """An event joins a tool's namespace to its name, with nothing between."""
        bare = (name.removeprefix(each) for each in ("", *_NAMESPACES))
        return next(filter(None, map(super().reader_for, bare)), None)
