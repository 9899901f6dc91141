"""What Claude Code's files and variables tell before it starts: its version, and how it pays."""

import os
import re
from contextlib import suppress
from pathlib import Path

from unstuck.adapters.claude_rules import is_given, settings_files
from unstuck.adapters.cli_settings import setting
from unstuck.adapters.hooks import HookSite
from unstuck.errors import UnstuckError
from unstuck.process.spawning import locate

_VERSION_IN_PATH = re.compile(r"(?:claude/versions/|claude-code[/@])(\d{1,9}\.\d{1,9}\.\d{1,9})")
"""As its own installer, Homebrew and `npx` write it."""
_PROVIDERS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_TOKEN = "ANTHROPIC_AUTH_TOKEN"
_KEY = "ANTHROPIC_API_KEY"
_HELPER = "apiKeyHelper"


def version_of(site: HookSite) -> tuple[int, ...] | None:
    """From where it is installed. The program is not run, since a wrapper may do anything."""
    path = site.program
    with suppress(UnstuckError, OSError):
        path = os.path.realpath(locate(path, str(site.cwd), site.env))
    for file in (folder / "package.json" for folder in Path(path).parents[:2]):
        if str(setting([file], "name")).startswith("@anthropic-ai/claude-code"):
            path = f"claude-code@{setting([file], 'version')}"
    found = _VERSION_IN_PATH.search(path)
    return tuple(map(int, found[1].split("."))) if found else None


def own_setting(site: HookSite, *names: str) -> object:
    """From the strongest file. None too if a `--settings` names it, and so may overrule them."""
    if is_given(names[-1], site.words, site.cwd):
        return None
    return setting(reversed([*settings_files([site.cwd], site.home, site.env)]), *names)


def other_payer(site: HookSite, *, asks: bool) -> str | None:
    """What takes a subscription's place. If it `asks`, a key may yet be declined."""

    def variable(name: str) -> str:
        own = own_setting(site, "env", name)
        is_unknown = is_given(name, site.words, site.cwd)
        return "" if is_unknown else str(site.env.get(name, "") if own is None else own)

    for name in _PROVIDERS:
        if variable(name).lower() in ("1", "true", "yes", "on"):
            return name
    if variable(_TOKEN):
        return _TOKEN
    if own_setting(site, _HELPER):
        return f"`{_HELPER}`"
    state = site.cwd / (site.env.get("CLAUDE_CONFIG_DIR") or site.home) / ".claude.json"
    key, approved = variable(_KEY), setting([state], "customApiKeyResponses", "approved")
    is_used = key and (not asks or (isinstance(approved, list) and key[-20:] in approved))
    return _KEY if is_used else None
