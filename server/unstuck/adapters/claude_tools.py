"""Claude Code's tools."""

from typing import ClassVar

from attrs import evolve

from unstuck.adapters import calls
from unstuck.adapters.calls import CallReader, Toolset
from unstuck.core.hooks import ToolCall
from unstuck.guard.tables import by_name


def _command(reader: CallReader) -> ToolCall:
    return evolve(
        reader.command("command"),
        leaves_sandbox=reader.arguments.get("dangerouslyDisableSandbox")
        not in (None, False, "false"),
        in_powershell=reader.tool == "PowerShell",
    )


def _monitor(reader: CallReader) -> ToolCall:
    return _command(reader) if "command" in reader.arguments else reader.other()


def _edit(reader: CallReader) -> ToolCall:
    edits = reader.arguments.get("edits") or [reader.arguments]
    return reader.replace(reader.text("file_path"), edits, "replace_all")


def _remote(reader: CallReader) -> ToolCall:
    action = reader.text("action", "") or reader.text("method", "")
    if {"get", "list", "read", "search", "info"} & set(
        action.split("_")
    ) and "out_dir" not in reader.arguments:
        return reader.other()
    return reader.risky("publishes or changes something outside this machine")


class ClaudeTools(Toolset):
    readers: ClassVar = by_name(
        {
            "Bash PowerShell": _command,
            "Monitor": _monitor,
            "Write": calls.write_of("file_path", "content"),
            "Edit MultiEdit": _edit,
            "NotebookEdit": calls.edit_of("notebook_path"),
            "Read": calls.read_of("file_path"),
            "NotebookRead": calls.read_of("notebook_path"),
            "Grep Glob LS": calls.read_of("path", "."),
            "LSP": calls.read_of("filePath", "."),
            "WebFetch": calls.fetch_of("url"),
            "ExitWorktree": calls.exit_worktree,
            "Artifact Projects RemoteTrigger": _remote,
            """Agent Task Workflow Skill SlashCommand ListAgents SendMessage TeamCreate TeamDelete
            EnterWorktree EnterPlanMode ExitPlanMode AskUserQuestion ProposeGoal ProposeSkills
            TodoRead TodoWrite TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop BashOutput
            KillShell KillBash CronCreate CronDelete CronList ScheduleWakeup Sleep WebSearch
            ToolSearch DeferredToolPlaceholder ListMcpResourcesTool ReadMcpResourceTool
            ReadMcpResourceDirTool RefreshMcpTools WaitForMcpServers McpTaskCheck ReportFindings
            StructuredOutput SendUserMessage PushNotification ReadNotifications SubagentHandback
            ShowOnboardingRolePicker""": calls.harmless,
        }
    )
