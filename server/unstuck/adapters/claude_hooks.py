"""Claude Code's hooks."""

import os
from collections.abc import Mapping, Sequence
from json import dumps
from pathlib import Path
from typing import ClassVar

from attrs import evolve

from unstuck.adapters.claude_install import other_payer, own_setting, version_of
from unstuck.adapters.claude_rules import settings_mention
from unstuck.adapters.claude_tools import ClaudeTools
from unstuck.adapters.hooks import HookDialect, Option, literal, name_of
from unstuck.adapters.results import last_number
from unstuck.adapters.usage import PLUGIN_LOG
from unstuck.core.hooks import HoldBy, HookEvent, HookKind
from unstuck.core.spending import Cap
from unstuck.parsing.convert import Json

_SETTINGS = "plugin/hooks/hooks.json"
_METER = "unstuck-usage"
_MODULE = Path(__file__).with_name("claude_plugin.js")
_MODULES_SINCE = (2, 1, 287)
_PLUGIN_FOLDERS = "CLAUDE_CODE_PLUGIN_DIRS"
_NO_PLUGINS = "disableSideloadFlags"
_BATCH = "PostToolBatch"
"""No other event reports an edit that is refused before it runs, as for text that is not found."""
_REFUSED = "<tool_use_error>"
_NEVER_ASKS = "dontAsk"
"""This mode refuses what it would ask about, and a hook's `ask` would loosen that."""


class ClaudeHooks(HookDialect):
    events: ClassVar = {
        "SessionStart": HookKind.SESSION,
        "UserPromptSubmit": HookKind.TURN_STARTED,
        "PreToolUse": HookKind.CALL,
        "PermissionRequest": HookKind.ASKED,
        "PostToolUse": HookKind.CALL_ENDED,
        "PostToolUseFailure": HookKind.CALL_ENDED,
        _BATCH: HookKind.CALL_ENDED,
        "SubagentStop": HookKind.SUBAGENT_ENDED,
        "Stop": HookKind.TURN_ENDED,
        "StopFailure": HookKind.TURN_FAILED,
    }
    headless = ("-p", "--print")
    switched_off_by = ("--bare", "--safe-mode")
    optional_variables = (_PLUGIN_FOLDERS,)
    tools = ClaudeTools()
    # A prefix is the user's own program around each hook. Behind a pipe, `ask` becomes a refusal.
    reads_stdout_if = (
        '[ -z "$CLAUDE_CODE_SHELL_PREFIX" ] && [ "$CLAUDE_CODE_ENTRYPOINT" != sdk-cli ]'
    )

    @property
    def hold_by(self) -> HoldBy:
        return HoldBy.DENY if self.site.has(*self.headless) else HoldBy.ASK

    @property
    def asks_without_server(self) -> bool:
        modes = (each for each in self.site.options if name_of(each) == "--permission-mode")
        never_asks = any(mode[-1].text.endswith(_NEVER_ASKS) for mode in modes)
        return super().asks_without_server and not never_asks

    def handler(self, event: str, folder: str | None = None) -> Json:
        """The shell drops a batch with no refusal, so that other calls wait for no Python."""
        handler = super().handler(event, folder)
        if event != _BATCH:
            return handler
        sieve = (
            f"e=$(cat); case $e in *'{_REFUSED}'*) printf %s \"$e\" | {handler['command']};; esac"
        )
        return handler | {"command": sieve}

    def obstacle(self) -> str | None:
        if own_setting(self.site, "disableAllHooks") is True:
            return "`disableAllHooks` turns them off"
        return super().obstacle()

    def why_unreported(self, cap: Cap) -> str | None:
        if cap is Cap.TOKENS:
            return None
        if self._settings_mention(_NO_PLUGINS):
            return f"a policy (`{_NO_PLUGINS}`) forbids the plugin that reports it"
        if (version := version_of(self.site)) and version < _MODULES_SINCE:
            has, needs = (".".join(map(str, each)) for each in (version, _MODULES_SINCE))
            return f"Claude Code reports it from {needs} on, and this is {has}"
        payer = other_payer(self.site, asks=not self.site.has(*self.headless))
        if cap is Cap.QUOTA and payer:
            return f"only a subscription has a quota, and {payer} takes its place"
        return None

    def _settings_mention(self, name: str) -> bool:
        site = self.site
        return settings_mention(name, site.words, site.cwd, site.home, site.env)

    def install(self) -> Mapping[str, str]:
        """A variable, unlike a flag, means nothing to a version that has no plugin modules."""
        # Under this policy Claude Code would refuse to start.
        if self._settings_mention(_NO_PLUGINS):
            return {}
        given = self.site.env.get(_PLUGIN_FOLDERS, "").split(os.pathsep)
        # An agent that started this one has left its own.
        users = [each for each in given if each and not each.endswith(f"/{_METER}")]
        return {_PLUGIN_FOLDERS: os.pathsep.join([*users, str(self.site.folder / _METER)])}

    def files(self) -> Mapping[str, Json | str]:
        log = dumps(str(self.site.folder / PLUGIN_LOG))
        return {
            f"{_METER}/.claude-plugin/plugin.json": {"name": _METER},
            f"{_METER}/hooks/hooks.json": {"hooks": {}, "modules": ["./register.js"]},
            f"{_METER}/hooks/register.js": _MODULE.read_text().replace(dumps(PLUGIN_LOG), log),
            _SETTINGS: self.settings(),
            "plugin/.claude-plugin/plugin.json": {"name": "unstuck"},
        }

    def arguments(self, options: Sequence[Option]) -> Sequence[Option]:
        """Only one `--settings` counts, and paths in the user's are relative to its own folder.
        So beside one, the hooks are a plugin. Otherwise they are not: a policy may forbid those."""
        if any(name_of(option) == "--settings" for option in options):
            return [literal(f"--plugin-dir={self.site.folder / 'plugin'}"), *options]
        return [literal("--settings", str(self.site.folder / _SETTINGS)), *options]

    def read_event(self, event: Json, number: int) -> HookEvent | None:
        if isinstance(event, dict) and event.get("hook_event_name") == _BATCH:
            if not (refused := _refused_edit(event.get("tool_calls"))):
                return None
            # The call was never opened, so its id must end or match no other.
            event = event | refused | {"error": refused["tool_response"], "tool_use_id": _BATCH}
        heard = super().read_event(event, number)
        if heard and event.get("permission_mode") == _NEVER_ASKS:
            return evolve(heard, hold_by=HoldBy.DENY)
        return heard

    def exit_code_in(self, event: Json, text: str) -> int | None:
        if event.get("error"):
            return last_number(r"\AExit code (\d{1,9})", text.partition("\n")[0])
        response = event["tool_response"]
        return None if isinstance(response, dict) and response.get("backgroundTaskId") else 0

    def read_text(self, kind: HookKind, event: Json) -> str:
        text = super().read_text(kind, event)
        return "" if text.startswith("<task-notification>") else text


def _refused_edit(calls: object) -> Json | None:
    for call in calls if isinstance(calls, list) else ():
        is_edit = isinstance(call, dict) and call.get("tool_name") in ("Edit", "MultiEdit", "Write")
        if is_edit and str(call.get("tool_response")).startswith(_REFUSED):
            return dict(call)
    return None
