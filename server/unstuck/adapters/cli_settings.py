"""Reads a CLI's settings, and the sandbox of Gemini CLI and of its fork Qwen Code in them."""

import json
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path

from unstuck.adapters.hooks import HookSite, name_of
from unstuck.errors import FileError
from unstuck.parsing.user_files import read_text

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_CLOSED_PROFILE = re.compile(r"strict-.*|.*-(?:closed|proxied)")
"""Those of macOS's sandbox that let a hook open no socket, or not read its own script."""
_OFF = ("", "0", "false", "none")


def setting(files: Iterable[Path], *names: str) -> object:
    """From the first file that has it. A file that can't be read is the CLI's to complain of."""
    for file in files:
        with suppress(FileError, ValueError, LookupError, TypeError, RecursionError):
            text = _STRING_OR_COMMENT.sub(lambda found: found[1] or " ", read_text(file))
            return reduce(getitem, names, json.loads(text))
    return None


def sandbox_of(site: HookSite, variable: str, files: Iterable[Path]) -> str | None:
    """The program in which the CLI starts itself again, or "true" if it picks one."""
    chosen: object = site.env.get(variable, "").strip() or _sandbox_flag(site)
    if chosen is None:
        chosen = setting(files, "tools", "sandbox")
    if isinstance(chosen, dict):
        chosen = bool(chosen.get("enabled")) and chosen.get("command", True)
    name = str(chosen).lower()
    if site.env.get("SANDBOX") or name in _OFF:
        return None
    return "sandbox-exec" if name in ("1", "true") and sys.platform == "darwin" else name


def container_obstacle(sandbox: str | None) -> str | None:
    return None if sandbox in (None, "sandbox-exec") else "its sandbox is a container"


def check_seatbelt(site: HookSite, sandbox: str | None) -> None:
    """Raises ValueError where hooks would run but reach no server, and so deny every call."""
    profile = site.env.get("SEATBELT_PROFILE", "")
    if sandbox == "sandbox-exec" and _CLOSED_PROFILE.fullmatch(profile):
        raise ValueError(f"its sandbox's profile, {profile}, would cut them off from Unstuck")


def _sandbox_flag(site: HookSite) -> str | None:
    for option in reversed(site.options):
        if name_of(option) in ("-s", "--sandbox", "--no-sandbox"):
            value = option[0].text.partition("=")[2]
            return "false" if name_of(option) == "--no-sandbox" else value or "true"
    return None
