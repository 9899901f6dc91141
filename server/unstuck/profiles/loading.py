"""Loads the profiles that ship with Unstuck, and those in the user's folder."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from attrs import frozen

from unstuck.errors import Code, FileError, UnstuckError
from unstuck.parsing.convert import Json, suggestion
from unstuck.parsing.user_files import parse_toml, read_text
from unstuck.profiles.launch import find_programs
from unstuck.profiles.schema import GuardNames, Profile, build_profile, inherit, limit_patterns
from unstuck.profiles.shipped import GENERAL, NAMES, built_in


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
        """Those that the user's profiles add to the built-in ones."""
        shipped = {built_in(name)[1].guard for name in NAMES}
        return tuple(profile.guard for profile in self if profile.guard not in shipped)

    def __iter__(self) -> Iterator[Profile]:
        return iter(self._by_name.values())


def load_profiles(folder: Path) -> Profiles:
    """A user's NAME.toml builds on the built-in profile of that name, or else on `other`."""
    loaded = {name: _Loaded(*built_in(name)) for name in (GENERAL, *NAMES)}
    files = _files_in(folder)
    for path in files:
        loaded[path.stem] = _load_user_profile(path, loaded)
    # Of two profiles that name one program the later wins, so the user's come last.
    own = {path.stem for path in files}
    return Profiles({name: loaded[name].profile for name in sorted(loaded, key=own.__contains__)})


def built_in_profiles() -> Profiles:
    return Profiles({name: built_in(name)[1] for name in (GENERAL, *NAMES)})


@frozen
class _Loaded:
    table: Json
    profile: Profile


def _files_in(folder: Path) -> list[Path]:
    """The general profile first, since new ones build on it. Editors' hidden files are skipped."""
    try:
        files = [path for path in folder.iterdir() if path.suffix == ".toml"]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise FileError(folder, error.strerror or str(error)) from None
    visible = (path for path in files if not path.name.startswith("."))
    return sorted(visible, key=lambda path: (path.stem != GENERAL, path.stem))


def _load_user_profile(path: Path, loaded: dict[str, _Loaded]) -> _Loaded:
    name = path.stem
    existing = loaded.get(name)
    base = existing.table if existing else loaded[GENERAL].table | {"title": name}
    programs = list(existing.profile.programs) if existing else [name]

    def build(own: Json) -> _Loaded:
        table = inherit(base, {"programs": programs} | own)
        profile = build_profile(name, table)
        limit_patterns(profile)
        return _Loaded(table, profile)

    return parse_toml(read_text(path), path, build)
