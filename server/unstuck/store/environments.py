"""Tells whether a resumed agent has its old environment, without storing any value of it."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Mapping

from unstuck.store.secrets import is_secret_variable
from unstuck.text.masking import MASK, mask_secrets

_OF_THE_SESSION = re.compile(
    r"_.*|(?:OLD)?PWD|SHLVL|COLORTERM|COLORFGBG|LS_COLORS|GPG_TTY|DISPLAY|WINDOWID|STY|WINDOW"
    r"|(?:TERM|TMUX|ZELLIJ|SSH_|VSCODE_|ELECTRON_|ITERM_|KITTY_|WEZTERM_|ALACRITTY_|GHOSTTY_|WT_"
    r"|LC_TERMINAL|GNOME_TERMINAL_|KONSOLE_|XDG_SESSION_|XPC_|DBUS_).*|.*_SESSION(?:_ID|_KEY)?"
)
"""Variables that describe a terminal or a login, and so differ in each."""


def fingerprints(env: Mapping[str, str], salt: str) -> dict[str, str]:
    """A salted 16-bit hash of each variable, or "" where a hash would help to guess a secret."""
    return {
        name: "" if _is_guessable_secret(name, text) else _hash(text, salt)
        for name, text in env.items()
        if not _OF_THE_SESSION.fullmatch(name)
    }


def differences(old: Mapping[str, str], salt: str, env: Mapping[str, str]) -> str:
    """Names the old variables that `env` lacks or has changed. Empty if there are none."""
    comparable = (name for name in old if old[name] and name in env)
    found = {
        "missing": [name for name in old if name not in env],
        "changed": [name for name in comparable if _hash(env[name], salt) != old[name]],
    }
    return "; ".join(f"{how}: {', '.join(sorted(names))}" for how, names in found.items() if names)


def _is_guessable_secret(name: str, text: str) -> bool:
    """Whether a secret could be guessed. A value that masking hides whole is a token, too long."""
    return is_secret_variable(name, text) and mask_secrets(text) != MASK


def _hash(text: str, salt: str) -> str:
    return hashlib.blake2b(os.fsencode(salt + text), digest_size=2).hexdigest()
