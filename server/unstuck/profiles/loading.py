"""Loads the profiles that ship with Unstuck, and those in the user's folder."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from importlib import resources
from pathlib import Path

from attrs import frozen

from unstuck.errors import Code, FileError, UnstuckError
from unstuck.parsing.convert import Json, suggestion
from unstuck.parsing.user_files import parse_toml, read_text
from unstuck.profiles.launch import find_programs
from unstuck.profiles.schema import Profile, bound_patterns, build_profile, laid_over

GENERAL = "other"
_BUILT_IN = (GENERAL, "claude", "codex", "gemini")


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

    def __iter__(self) -> Iterator[Profile]:
        return iter(self._by_name.values())


def load_profiles(folder: Path) -> Profiles:
    """A user's NAME.toml builds on the built-in profile of that name, or else on `other`."""
    loaded = dict(_built_in())
    for path in _files_in(folder):
        loaded[path.stem] = _load_users(path, loaded)
    return Profiles({name: each.profile for name, each in loaded.items()})


@frozen
class _Loaded:
    table: Json
    profile: Profile


@cache
def _built_in() -> dict[str, _Loaded]:
    loaded: dict[str, _Loaded] = {}
    for name in _BUILT_IN:
        file = resources.files("unstuck.profiles") / "builtin" / f"{name}.toml"
        text = file.read_text(encoding="utf-8")
        base = loaded[GENERAL].table if loaded else {}
        table = laid_over(base, parse_toml(text, file, dict))
        loaded[name] = _Loaded(table, build_profile(name, table))
    return loaded


def _files_in(folder: Path) -> list[Path]:
    """The general profile first, since new ones build on it. Editors' hidden files are left."""
    try:
        files = [path for path in folder.iterdir() if path.suffix == ".toml"]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise FileError(folder, error.strerror or str(error)) from None
    visible = (path for path in files if not path.name.startswith("."))
    return sorted(visible, key=lambda path: (path.stem != GENERAL, path.stem))


def _load_users(path: Path, loaded: dict[str, _Loaded]) -> _Loaded:
    name = path.stem
    same = loaded.get(name)
    base = same.table if same else loaded[GENERAL].table | {"title": name}
    programs = list(same.profile.programs) if same else [name]

    def build(own: Json) -> _Loaded:
        table = laid_over(base, {"programs": programs} | own)
        profile = build_profile(name, table)
        bound_patterns(profile)
        return _Loaded(table, profile)

    return parse_toml(read_text(path), path, build)
