"""Qwen Code's hooks. A variable names its file of system defaults, whose hooks join the user's."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from unstuck.adapters.calls import text_in
from unstuck.adapters.cli_settings import check_seatbelt, container_obstacle, sandbox_of, setting
from unstuck.adapters.hooks import HookDialect, Option
from unstuck.adapters.qwen_tools import QwenTools
from unstuck.adapters.results import last_number
from unstuck.core.hooks import HookEvent, HookKind
from unstuck.parsing.convert import Json

_SETTINGS = "qwen-defaults.json"
_DEFAULTS_PATH = "QWEN_CODE_SYSTEM_DEFAULTS_PATH"
_SYSTEM = "/Library/Application Support/QwenCode" if sys.platform == "darwin" else "/etc/qwen-code"


class QwenHooks(HookDialect):
    events: ClassVar = {
        "SessionStart": HookKind.SESSION,
        "UserPromptSubmit": HookKind.TURN_STARTED,
        "PermissionRequest": HookKind.ASKED,
        "PreToolUse": HookKind.CALL,
        "PostToolUse": HookKind.CALL_ENDED,
        "PostToolUseFailure": HookKind.CALL_ENDED,
        "SubagentStop": HookKind.SUBAGENT_ENDED,
        "Stop": HookKind.TURN_ENDED,
        "StopFailure": HookKind.TURN_FAILED,
    }
    headless = ("--acp", "-p", "--prompt", "channel", "review", "serve")
    switched_off_by = ("--bare", "--safe-mode")
    tools = QwenTools()

    def handler(self, event: str, folder: str | None = None) -> Json:
        """A timeout of 1000 or more is read as milliseconds."""
        handler = super().handler(event, folder)
        return handler | {"name": "unstuck", "timeout": handler["timeout"] * 1000}

    def obstacle(self) -> str | None:
        if setting(self._settings_files, "disableAllHooks") is True:
            return "`disableAllHooks` turns them off"
        return super().obstacle() or container_obstacle(self._sandbox())

    def files(self) -> Mapping[str, Json]:
        return {_SETTINGS: self.settings()}

    def install(self) -> Mapping[str, str]:
        check_seatbelt(self.site, self._sandbox())
        beside = self._system_settings.parent / "system-defaults.json"
        defaults = self.site.cwd / (self.site.env.get(_DEFAULTS_PATH) or beside)
        if defaults.name != _SETTINGS and defaults.exists():
            raise ValueError(f"they would take the place of {defaults}")
        return {_DEFAULTS_PATH: str(self.site.folder / _SETTINGS)}

    def arguments(self, options: Sequence[Option]) -> Sequence[Option]:
        return options

    def read_event(self, event: Json, number: int) -> HookEvent | None:
        """`UserPromptSubmit` also comes within a turn, and then has no submitted text."""
        heard = super().read_event(event, number)
        return None if heard and heard.kind is HookKind.TURN_STARTED and not heard.text else heard

    def exit_code_in(self, event: Json, text: str) -> int | None:
        return last_number(r"(?m)^Exit Code: (\d{1,9})", text)

    def given_by(self, event: Json) -> object:
        given = super().given_by(event)
        return given.get("llmContent", given) if isinstance(given, dict) else given

    def read_text(self, kind: HookKind, event: Json) -> str:
        if kind is HookKind.TURN_STARTED:
            return text_in(event, "submitted_prompt", "")
        return super().read_text(kind, event)

    @property
    def _system_settings(self) -> Path:
        named = self.site.env.get("QWEN_CODE_SYSTEM_SETTINGS_PATH")
        return Path(named or f"{_SYSTEM}/settings.json")

    @property
    def _settings_files(self) -> list[Path]:
        """The strongest first."""
        site = self.site
        folders = (site.cwd / ".qwen", site.cwd / site.env.get("QWEN_HOME", f"{site.home}/.qwen"))
        return [self._system_settings, *(each / "settings.json" for each in folders)]

    def _sandbox(self) -> str | None:
        return sandbox_of(self.site, "QWEN_SANDBOX", self._settings_files)
