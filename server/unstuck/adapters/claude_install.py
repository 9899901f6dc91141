"""What Claude Code's files and variables tell before it starts: its version, and how it pays."""

import os
import re
from contextlib import suppress
from pathlib import Path

from unstuck.adapters.cli_settings import setting
from unstuck.adapters.hooks import HookSite
from unstuck.errors import UnstuckError
from unstuck.process.spawning import locate

_VERSION_IN_PATH = re.compile(r"(?:claude/versions/|claude-code[/@])(\d{1,9}\.\d{1,9}\.\d{1,9})")
"""As its own installer, Homebrew and `npx` write it."""
_PROVIDERS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_TOKEN = "ANTHROPIC_AUTH_TOKEN"
_KEY = "ANTHROPIC_API_KEY"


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


def paying_variable(site: HookSite, *, asks: bool) -> str | None:
    """The variable that takes a subscription's place. If it `asks`, a key may yet be declined."""
    for name in _PROVIDERS:
        if site.env.get(name, "").lower() in ("1", "true", "yes", "on"):
            return name
    if site.env.get(_TOKEN):
        return _TOKEN
    state = site.cwd / (site.env.get("CLAUDE_CONFIG_DIR") or site.home) / ".claude.json"
    key, approved = site.env.get(_KEY), setting([state], "customApiKeyResponses", "approved")
    is_used = key and (not asks or (isinstance(approved, list) and key[-20:] in approved))
    return _KEY if is_used else None
