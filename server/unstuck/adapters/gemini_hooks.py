"""Gemini CLI's hooks.

It has no flag for hooks, and skips a system file that root does not own. So they are an extension,
the same for every launch, which does nothing unless a variable names an agent's folder.
"""

import json
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from attrs import evolve

from unstuck import limits
from unstuck.adapters.calls import text_in
from unstuck.adapters.cli_settings import check_seatbelt, container_obstacle, sandbox_of, setting
from unstuck.adapters.gemini_tools import GeminiTools
from unstuck.adapters.hooks import (
    FOLDER_VARIABLE,
    HookDialect,
    Option,
    keep_file,
    literal,
    name_of,
)
from unstuck.adapters.results import last_number, last_records
from unstuck.core.hooks import HoldBy, HookEvent, HookKind, HookReply
from unstuck.parsing.convert import Json

_VARIABLE = f"GEMINI_CLI_{FOLDER_VARIABLE}"
"""Only variables with this prefix always reach a hook."""
_MANIFEST = {
    "name": "unstuck",
    "version": "1.0.0",
    "description": "Hooks for agents that Unstuck starts. They do nothing elsewhere.",
}
_SYSTEM = (
    "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"
)
_FORBIDDEN = "`security.allowedExtensions` forbids Unstuck's extension"
_PROMPT_FLAGS = ("-p", "--prompt")


class GeminiHooks(HookDialect):
    events: ClassVar = {
        "SessionStart": HookKind.SESSION,
        "BeforeAgent": HookKind.TURN_STARTED,
        "BeforeTool": HookKind.CALL,
        "Notification": HookKind.ASKED,
        "AfterTool": HookKind.CALL_ENDED,
        "AfterAgent": HookKind.TURN_ENDED,
    }
    headless = ("--acp", "--experimental-acp", *_PROMPT_FLAGS)
    tools = GeminiTools()

    @property
    def hold_by(self) -> HoldBy:
        """`ask` would override the user's `deny` rules, and hang behind a pipe."""
        in_ci = "true" in (self.site.env.get("CI"), self.site.env.get("GITHUB_ACTIONS"))
        return HoldBy.DENY if in_ci or self.site.has(*_PROMPT_FLAGS) else HoldBy.WAIT

    def handler(self, event: str, folder: str | None = None) -> Json:
        # One extension serves every release, and Gemini CLI reads it again when it restarts itself.
        variable = f'"${{{_VARIABLE}:-${{{FOLDER_VARIABLE}-}}}}"'
        handler = super().handler(event, variable)
        command = f"[ -z {variable} ] || {handler['command']}"
        return handler | {
            "name": "unstuck",
            "command": command,
            "timeout": handler["timeout"] * 1000,
        }

    def obstacle(self) -> str | None:
        files = self._settings_files()
        if _limits_extensions(files):
            return _FORBIDDEN
        if setting(files, "hooksConfig", "enabled") is False:
            return "`hooksConfig.enabled` is off"
        return container_obstacle(self._sandbox())

    def install(self) -> Mapping[str, str]:
        """An extension that is forbidden makes every run complain, so none is left behind."""
        extension = self._home / "extensions/unstuck"
        manifest, hooks = extension / "gemini-extension.json", extension / "hooks/hooks.json"
        if manifest.exists() and json.loads(manifest.read_bytes()) != _MANIFEST:
            raise ValueError(f"{extension} is another extension")
        if _limits_extensions(self._settings_files(of_project=False)):
            with suppress(OSError):
                manifest.unlink()
                hooks.unlink()
                hooks.parent.rmdir()
                extension.rmdir()
            raise ValueError(_FORBIDDEN)
        check_seatbelt(self.site, self._sandbox())
        if manifest.exists() or not _limits_extensions(self._settings_files()):
            keep_file(hooks, json.dumps(self.settings(), indent=2))
            keep_file(manifest, json.dumps(_MANIFEST, indent=2))
        return {_VARIABLE: str(self.site.folder)}

    def arguments(self, options: Sequence[Option]) -> Sequence[Option]:
        for at, option in enumerate(options):
            # Right before the user's own, so that it can't take a prompt for another name.
            if name_of(option) in ("-e", "--extensions"):
                return [*options[:at], literal("--extensions=unstuck"), *options[at:]]
        return options

    def write_reply(self, reply: HookReply) -> Json:
        return {"decision": reply.decision, "reason": reply.reason}

    def given_by(self, event: Json) -> object:
        response = event.get("tool_response")
        return response.get("llmContent") if isinstance(response, dict) else response

    def exit_code_in(self, event: Json, text: str) -> int | None:
        """A status of 0 is not named, but a command that has ended names its group."""
        ended = re.search(r"(?m)^Process Group PGID:", text) and not re.search(
            r"(?m)^Signal:", text
        )
        return last_number(r"(?m)^Exit Code: (\d{1,9})", text) or (0 if ended else None)

    def read_event(self, event: Json, number: int) -> HookEvent | None:
        """A call's error stands inside its response."""
        if isinstance(event, dict) and isinstance(response := event.get("tool_response"), dict):
            event = event | {"error": response.get("error")}
        return super().read_event(event, number)

    def completion(self, heard: HookEvent, event: Json) -> Callable[[], HookEvent] | None:
        """The event's own answer has pieces repeated, and the transcript's is clean."""
        if heard.kind is not HookKind.TURN_ENDED:
            return None
        transcript = text_in(event, "transcript_path", "")
        return lambda: evolve(heard, text=_last_answer(transcript))

    @property
    def _home(self) -> Path:
        return self.site.cwd / (self.site.env.get("GEMINI_CLI_HOME") or self.site.home) / ".gemini"

    def _settings_files(self, *, of_project: bool = True) -> list[Path]:
        """The strongest first."""
        env = self.site.env
        system = Path(env.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or f"{_SYSTEM}/settings.json")
        beside = system.parent / "system-defaults.json"
        defaults = Path(env.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or beside)
        project = [self.site.cwd / ".gemini/settings.json"] if of_project else []
        return [*_if_roots(system), *project, self._home / "settings.json", *_if_roots(defaults)]

    def _sandbox(self) -> str | None:
        return sandbox_of(self.site, "GEMINI_SANDBOX", self._settings_files())


def _if_roots(file: Path) -> list[Path]:
    with suppress(OSError):
        return [file] if file.stat().st_uid == 0 else []
    return []


def _limits_extensions(files: Sequence[Path]) -> bool:
    return bool(setting(files, "security", "allowedExtensions"))


def _last_answer(transcript: str) -> str | None:
    said = (each for each in last_records(transcript) if each.get("type") in ("gemini", "user"))
    last = next(said, {})
    answer = text_in(last, "content", "") if last.get("type") == "gemini" else ""
    return answer[: limits.TURN_TEXT_CHARACTERS] or None
