"""Where configuration, state and the socket live."""

from __future__ import annotations

import os
from pathlib import Path

import platformdirs


def config_folder() -> Path:
    return _home() or platformdirs.user_config_path("unstuck")


def state_folder() -> Path:
    return _home() or platformdirs.user_state_path("unstuck")


def config_file() -> Path:
    return config_folder() / "config.toml"


def profiles_folder() -> Path:
    return config_folder() / "profiles"


def socket_folder() -> Path:
    """Not the runtime folder: logout removes that, and the shared server outlives a logout."""
    return state_folder() / "run"


def absolute_home() -> dict[str, str]:
    """`UNSTUCK_HOME`, if it is set, for a process that leaves the current folder."""
    return {"UNSTUCK_HOME": str(home)} if (home := _home()) else {}


def _home() -> Path | None:
    home = os.environ.get("UNSTUCK_HOME")
    return Path(home).expanduser().absolute() if home else None
