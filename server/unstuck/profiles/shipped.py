"""The built-in profiles: every TOML file in `builtin/`, read once."""

import tomllib
from functools import cache
from importlib import resources

from unstuck.parsing.convert import Json
from unstuck.profiles.schema import Profile, build_profile, inherit

GENERAL = "other"

_FOLDER = resources.files("unstuck.profiles") / "builtin"
NAMES = sorted(file.name[:-5] for file in _FOLDER.iterdir() if file.name.endswith(".toml"))


@cache
def built_in(name: str) -> tuple[Json, Profile]:
    """The profile, and the table that a user's profile can inherit from."""
    base = {} if name == GENERAL else built_in(GENERAL)[0]
    table = inherit(base, tomllib.loads((_FOLDER / f"{name}.toml").read_text(encoding="utf-8")))
    return table, build_profile(name, table)
