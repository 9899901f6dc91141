"""OpenCode's hooks. It has only plugins, so `opencode_plugin.js` runs them."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from unstuck.adapters.cli_settings import setting
from unstuck.adapters.hooks import FOLDER_VARIABLE, UNREACHABLE, HookDialect, Option, name_of
from unstuck.adapters.opencode_tools import OpenCodeTools
from unstuck.adapters.usage import PLUGIN_LOG
from unstuck.core.hooks import HookKind, HookReply
from unstuck.core.spending import Cap
from unstuck.parsing.convert import Json
from unstuck.process.hook_program import UNGUARDED

_PLUGIN = Path(__file__).with_name("opencode_plugin.js")
_CONFIG = "OPENCODE_CONFIG_CONTENT"
"""Plugins named here come after the user's, so ours sees a call as theirs have left it."""
_MODEL = ("-m", "--model")
_NO_RETRIES = {"npm_config_fetch_retries": "0"}
"""OpenCode loads no plugin before its `npm install` ends, which offline retries for a minute."""


class OpenCodeHooks(HookDialect):
    events: ClassVar = {
        "SessionStart": HookKind.SESSION,
        "UserPromptSubmit": HookKind.TURN_STARTED,
        "PreToolUse": HookKind.CALL,
        "PermissionRequest": HookKind.ASKED,
        "PostToolUse": HookKind.CALL_ENDED,
        "SubagentStop": HookKind.SUBAGENT_ENDED,
        "Stop": HookKind.TURN_ENDED,
    }
    headless = ("acp", "github", "pr", "run", "serve", "web")
    switched_off_by = ("--pure",)
    tools = OpenCodeTools()
    reads_stdout_if = "true"

    def why_unreported(self, cap: Cap) -> str | None:
        """OpenCode knows the prices of its catalogue, but not those of a provider of the user's."""
        site, files = self.site, self._config_files()
        chosen = (
            it[-1].text.removeprefix("--model=") for it in site.options if name_of(it) in _MODEL
        )
        model = str(next(chosen, None) or setting(files, "model"))
        provider, _, name = model.partition("/")
        catalogue = Path(site.env.get("XDG_CACHE_HOME") or f"{site.home}/.cache", "opencode")
        is_own = setting(files, "provider", provider, "npm") and not site.env.get(_CONFIG)
        if cap is not Cap.COST or not is_own or setting(files, "agent"):
            return None
        if setting(files, "provider", provider, "models", name, "cost"):
            return None
        with suppress(OSError):
            if f'"{provider}":'.encode() in (catalogue / "models.json").read_bytes():
                return None
        return f"OpenCode's config gives {model[:100]} no `cost`"

    def _config_files(self) -> list[Path]:
        """The strongest first."""
        site = self.site
        users = Path(site.env.get("XDG_CONFIG_HOME") or f"{site.home}/.config", "opencode")
        above = (site.cwd, *site.cwd.parents)
        folders = (*(each / ".opencode" for each in above), *above, users)
        files = [each / f"opencode.{kind}" for each in folders for kind in ("jsonc", "json")]
        return [] if site.env.keys() & {"OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"} else files

    def files(self) -> Mapping[str, Json]:
        hooks = {
            "commands": {event: self.handler(event)["command"] for event in self.events},
            "unguarded": str(self.site.folder / UNGUARDED),
            "usageLog": str(self.site.folder / PLUGIN_LOG),
            "unreachable": UNREACHABLE,
            "startOnly": list(self._start_only),
        }
        return {"opencode-hooks.json": hooks}

    def install(self) -> Mapping[str, str]:
        config = json.loads(self.site.env.get(_CONFIG) or "{}")
        config.setdefault("plugin", []).append(_PLUGIN.as_uri())
        own = {_CONFIG: json.dumps(config), FOLDER_VARIABLE: str(self.site.folder)}
        return own | self._start_only

    @property
    def _start_only(self) -> dict[str, str]:
        """The plugin unsets these, so the agent's commands don't get them."""
        users = set(map(str.lower, self.site.env))
        return {name: text for name, text in _NO_RETRIES.items() if name not in users}

    def arguments(self, options: Sequence[Option]) -> Sequence[Option]:
        return options

    def exit_code_in(self, event: Json, text: str) -> int | None:
        return code if isinstance(code := event.get("exit"), int) else None

    def write_note(self, text: str, event: Json) -> Json:
        return {"note": text}

    def write_reply(self, reply: HookReply) -> Json:
        return {"reason": reply.reason}
