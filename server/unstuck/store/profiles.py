"""Loads the profiles in the user's folder, on top of those that ship with Unstuck."""

from __future__ import annotations

from pathlib import Path

from attrs import frozen

from unstuck.errors import FileError
from unstuck.parsing.convert import Json
from unstuck.parsing.user_files import parse_toml, read_text
from unstuck.profiles.loading import GENERAL, NAMES, Profiles, built_in
from unstuck.profiles.schema import Profile, build_profile, inherit, limit_patterns


def load_profiles(folder: Path) -> Profiles:
    """A user's NAME.toml builds on the built-in profile of that name, or else on `other`."""
    loaded = {name: _Loaded(*built_in(name)) for name in (GENERAL, *NAMES)}
    files = _files_in(folder)
    for path in files:
        loaded[path.stem] = _load_user_profile(path, loaded)
    # Of two profiles that name one program the later wins, so the user's come last.
    own = {path.stem for path in files}
    return Profiles({name: loaded[name].profile for name in sorted(loaded, key=own.__contains__)})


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
