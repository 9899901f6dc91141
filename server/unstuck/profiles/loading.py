"""A set of loaded profiles, and the built-in ones: every TOML file in `builtin/`."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from attrs import frozen

from unstuck.errors import Code, UnstuckError
from unstuck.parsing.convert import Json, suggestion
from unstuck.profiles.launch import find_programs
from unstuck.profiles.schema import GuardNames, Profile, build_profile, inherit

GENERAL = "other"
_FOLDER = Path(__file__).with_name("builtin")
NAMES = sorted(file.stem for file in _FOLDER.glob("*.toml"))


@frozen
class Profiles:
    _by_name: dict[str, Profile]

    def named(self, name: str) -> Profile:
        if name not in self._by_name:
            known = ", ".join(sorted(self._by_name))
            advice = suggestion(name, self._by_name) or f"; there are {known}"
            raise UnstuckError(
                Code.INVALID_PARAMS, f"cliType: no profile is named {name!r}{advice}"
            )
        return self._by_name[name]

    def recognise(self, command: Sequence[str]) -> Profile:
        owners = {program: profile for profile in self for program in profile.programs}
        names = (name for program in find_programs(command) for name in program.names)
        found = (owners[name] for name in names if name in owners)
        return next(found, self._by_name[GENERAL])

    @property
    def guard_names(self) -> tuple[GuardNames, ...]:
        """The guard's names that the user's profiles add to the built-in ones."""
        shipped = {built_in(name)[1].guard for name in NAMES}
        return tuple(profile.guard for profile in self if profile.guard not in shipped)

    def __iter__(self) -> Iterator[Profile]:
        return iter(self._by_name.values())


def built_in_profiles() -> Profiles:
    return Profiles({name: built_in(name)[1] for name in (GENERAL, *NAMES)})


@cache
def built_in(name: str) -> tuple[Json, Profile]:
    """The profile, and the table that a user's profile can inherit from."""
    base = {} if name == GENERAL else built_in(GENERAL)[0]
    table = inherit(base, tomllib.loads((_FOLDER / f"{name}.toml").read_text(encoding="utf-8")))
    return table, build_profile(name, table)
