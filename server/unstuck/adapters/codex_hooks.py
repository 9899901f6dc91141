"""Codex's hooks."""

import hashlib
import json
import re
import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import ClassVar

from attrs import evolve

from unstuck.adapters.cli_settings import setting
from unstuck.adapters.codex_tools import CodexTools
from unstuck.adapters.hooks import HookDialect, Option, literal
from unstuck.adapters.results import last_records
from unstuck.core.hooks import HookEvent, HookKind
from unstuck.core.spending import Cap
from unstuck.errors import FileError
from unstuck.parsing.convert import Json
from unstuck.parsing.user_files import read_text

_OVERRIDE = re.compile(r"(?s)(?:--config|-c)[= ]?(?P<key>[^=]*)=?(?P<value>.*)")
_SWITCHED_OFF = re.compile(r"--disable[= ]hooks\b|features\.hooks ?= ?false")
_MAY_OVERRULE = re.compile(r"hooks|(?<!\S)(?:-p|--profile)\b")
_OTHER_ACCOUNT = re.compile(r"model_provider|auth_credentials_store|(?i:openai_base_url)")
"""Another provider may tell a quota whatever the key, and a keyring may have another login."""
_LONGEST_INTERRUPT_S = 3


class CodexHooks(HookDialect):
    events: ClassVar = {
        "SessionStart": HookKind.SESSION,
        "UserPromptSubmit": HookKind.TURN_STARTED,
        "PreToolUse": HookKind.CALL,
        "PermissionRequest": HookKind.ASKED,
        "PostToolUse": HookKind.CALL_ENDED,
        "SubagentStop": HookKind.SUBAGENT_ENDED,
        "Stop": HookKind.TURN_ENDED,
        "Interrupt": HookKind.TURN_INTERRUPTED,
    }
    headless = ("e", "exec", "review")
    tools = CodexTools()

    def obstacle(self) -> str | None:
        words = " ".join(self.site.words)
        if found := _SWITCHED_OFF.search(words):
            return f"`{found[0]}` turns them off"
        with suppress(FileError, ValueError, LookupError, TypeError):
            is_off = (
                tomllib.loads(read_text(self._home / "config.toml"))["features"]["hooks"] is False
            )
            if is_off and not _MAY_OVERRULE.search(words):
                return "`features.hooks` is off in Codex's config.toml"
        return None

    def why_unreported(self, cap: Cap) -> str | None:
        site, login = self.site, [self._home / "auth.json"]
        if cap is Cap.QUOTA and site.has("--oss"):
            return "only a subscription has a quota, and `--oss` takes its place"
        if cap is Cap.TOKENS or setting(login, "tokens") or not setting(login, "OPENAI_API_KEY"):
            return None
        texts = [*site.words, *site.env]
        for file in self._home.glob("*config.toml"):
            with suppress(FileError):
                texts.append(read_text(file))
        if any(map(_OTHER_ACCOUNT.search, texts)):
            return None
        return "only a subscription has a quota, and Codex is signed in with an API key"

    @property
    def _home(self) -> Path:
        return self.site.cwd / (self.site.env.get("CODEX_HOME") or f"{self.site.home}/.codex")

    def handler(self, event: str, folder: str | None = None) -> Json:
        handler = super().handler(event, folder)
        return handler | {"timeout": _LONGEST_INTERRUPT_S} if event == "Interrupt" else handler

    def arguments(self, options: Sequence[Option]) -> Sequence[Option]:
        """A later `-c` replaces an earlier one, so the user's for hooks are folded into ours.

        Ours stands where their last one does, as those after a subcommand may hide those before.
        """
        kept: list[Option] = []
        config: Json = {}
        at = 0
        for option in options:
            found = _OVERRIDE.fullmatch(" ".join(word.text for word in option))
            at = len(kept) if found else at
            if not found or not re.match(r"\s*hooks\s*(?:\.|$)|.*[$`]", found["key"]):
                kept.append(option)
            elif any(word.expands for word in option):
                raise ValueError("a shell variable in `-c` may hold hooks")
            else:
                _set(config, found["key"].strip().split("."), found["value"])
        hooks = self._with_ours(config.get("hooks", {}))
        return [*kept[:at], literal("-c", f"hooks={_toml(hooks)}"), *kept[at:]]

    def completion(self, heard: HookEvent, event: Json) -> Callable[[], HookEvent] | None:
        """Only the transcript has a command's status."""
        if not (heard.result and heard.call and heard.call.command and heard.call_id):
            return None
        transcript = event.get("agent_transcript_path") or event.get("transcript_path")
        return partial(_with_status, heard, transcript) if isinstance(transcript, str) else None

    def _with_ours(self, hooks: Json) -> Json:
        """Ours come last, since a hook is trusted by its position. Only ours gain trust."""
        state = hooks.setdefault("state", {})
        for event in self.events:
            groups, handler = hooks.setdefault(event, []), self.handler(event)
            label = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
            identity = {"event_name": label, "hooks": [handler | {"async": False}]}
            text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
            trust = {"trusted_hash": f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"}
            state[f"/<session-flags>/config.toml:{label}:{len(groups)}:0"] = trust
            groups.append({"hooks": [handler]})
        return hooks


def _with_status(heard: HookEvent, transcript: str) -> HookEvent:
    items = (each.get("payload", {}).get("item", {}) for each in last_records(transcript))
    code = next((each.get("exit_code") for each in items if each.get("id") == heard.call_id), None)
    if not (heard.result and isinstance(code, int)):
        return heard
    return evolve(heard, result=evolve(heard.result, failed=code != 0, exit_code=code))


def _set(table: Json, path: Sequence[str], value: str) -> None:
    for name in path[:-1]:
        table = table.setdefault(name, {})
    table[path[-1]] = tomllib.loads(f"value={value}")["value"]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
