"""Tells whether a resumed agent has its old environment, without storing any value of it."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Mapping

_OF_THE_SESSION = re.compile(
    r"_.*|(?:OLD)?PWD|SHLVL|COLORTERM|COLORFGBG|LS_COLORS|GPG_TTY|DISPLAY|WINDOWID|STY|WINDOW"
    r"|(?:TERM|TMUX|ZELLIJ|SSH_|VSCODE_|ELECTRON_|ITERM_|KITTY_|WEZTERM_|ALACRITTY_|GHOSTTY_|WT_"
    r"|LC_TERMINAL|GNOME_TERMINAL_|KONSOLE_|XDG_SESSION_|XPC_|DBUS_).*|.*_SESSION(?:_ID|_KEY)?"
)
"""These describe a terminal or a login, and differ in every one."""


def fingerprints(env: Mapping[str, str]) -> dict[str, str]:
    """A 16-bit hash of each variable: enough to notice a change, too few to tell its value."""
    return {
        name: hashlib.blake2b(os.fsencode(text), digest_size=2).hexdigest()
        for name, text in env.items()
        if not _OF_THE_SESSION.fullmatch(name)
    }


def differences(old: Mapping[str, str], env: Mapping[str, str]) -> str:
    """Names the old variables that `env` lacks or has changed. Empty if there are none."""
    new = fingerprints(env)
    found = {
        "missing": [name for name in old if name not in new],
        "changed": [name for name in old if new.get(name, old[name]) != old[name]],
    }
    return "; ".join(f"{how}: {', '.join(sorted(names))}" for how, names in found.items() if names)
