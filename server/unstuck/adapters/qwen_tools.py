"""Qwen Code's tools."""

import re
from functools import partial
from typing import ClassVar

from attrs import evolve

from unstuck.adapters import calls
from unstuck.adapters.calls import CallReader, Toolset
from unstuck.core.hooks import ToolCall
from unstuck.guard.tables import by_name
from unstuck.parsing.convert import Json

_ESCAPE = re.compile(r"""\\+(?=[ \t()\[\]{};|*?$`'"#&<>!~,])""")


def _edit(reader: CallReader) -> ToolCall:
    return reader.replace(reader.text("file_path"), [reader.arguments], "replace_all")


class QwenTools(Toolset):
    readers: ClassVar = by_name(
        {
            "run_shell_command monitor": calls.command_in("command", folder="directory"),
            "write_file": calls.write_of("file_path", "content"),
            "edit replace": _edit,
            "notebook_edit": calls.edit_of("notebook_path"),
            "read_file zoom_image display_image": calls.read_of("file_path"),
            "grep_search search_file_content glob list_directory": calls.read_of("path", "."),
            "lsp": calls.read_of("filePath", "."),
            "web_fetch": calls.fetch_of("url"),
            "exit_worktree": calls.exit_worktree,
            "artifact": calls.risky("publishes a page"),
            """omni_downsample_image omni_downscale_video omni_downsample_audio omni_extract_audio
            omni_extract_keyframes omni_clip_video omni_clip_image omni_clip_audio omni_ocr_image
            omni_convert_image omni_transcribe_audio omni_caption_image omni_caption_audio
            omni_understand_video_segments""": calls.risky("converts or uploads a media file"),
            """tool_call tool_search exec agent task workflow skill create_sub_session list_agents
            send_message request_shutdown team_create team_delete team_plan_approval enter_worktree
            enter_plan_mode exit_plan_mode ask_user_question todo_write task_create task_update
            task_list task_stop cron_create cron_list cron_delete loop_wakeup get_goal update_goal
            propose_goal save_memory omni_recall_media_memory web_search image_gen record_artifact
            record_source report_findings structured_output read_mcp_resource""": calls.harmless,
        }
    )

    def is_users_own(self, name: str) -> bool:
        return name.startswith(("mcp__", "discovered_tool_"))

    def read_call(self, reader: CallReader, event: Json) -> ToolCall | None:
        """Qwen Code takes a shell's escapes out of a path."""
        return super().read_call(evolve(reader, respell=partial(_ESCAPE.sub, "")), event)
