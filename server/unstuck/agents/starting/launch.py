"""A spawn request, checked and completed from the client and the user's files."""

from __future__ import annotations

import os
import secrets
from collections.abc import Mapping, Sequence
from datetime import tzinfo
from pathlib import Path

from attrs import field, frozen

from unstuck import limits
from unstuck.config import paths
from unstuck.config.file import Config, load_config
from unstuck.errors import Code, UnstuckError
from unstuck.parsing.convert import Json, ShapeError, suggestion
from unstuck.process.clock import epoch_now
from unstuck.process.inheritance import Inheritance, expand_home
from unstuck.process.zones import local_zone
from unstuck.profiles.invocations import restart_repeats
from unstuck.profiles.loading import Profiles
from unstuck.profiles.schema import GuardNames, Profile
from unstuck.project.worktree import Worktree, find_worktree
from unstuck.recover.resets import next_time_of_day
from unstuck.settings import Settings
from unstuck.shapes import Mode
from unstuck.store.profiles import load_profiles
from unstuck.wire.messages import SpawnParams

DEFAULT_COLS, DEFAULT_ROWS = 120, 40


@frozen
class Caller:
    """The folder and environment that a client's agents get."""

    cwd: str | None = None
    env: Mapping[str, str] = field(factory=lambda: dict(os.environ))

    inheritance: Inheritance | None = None

    def folder(self, given: str | None) -> str:
        require_plain("cwd", given or "")
        try:
            path = Path(expand_home(given or ".", self.env))
            path = path if path.is_absolute() else Path(self.cwd or Path.cwd(), path)
        except (OSError, RuntimeError) as error:
            raise UnstuckError(Code.COULD_NOT_START, f"cwd: can't be worked out: {error}") from None
        return str(path)


@frozen
class Launch:
    request: SpawnParams
    cwd: str
    env: dict[str, str]
    cols: int
    rows: int
    profile: Profile
    worktree: Worktree
    settings: Settings
    mode: Mode
    until: int | None
    zone: tzinfo
    restart_repeats: bool
    guarded_clis: tuple[GuardNames, ...] = ()
    conversation: str | None = None
    was_automatic: bool = False
    earlier_run: str | None = None
    """The run that this one resumes."""
    inheritance: Inheritance | None = None
    run: str = field(factory=lambda: secrets.token_hex(6))


def prepare(request: SpawnParams, caller: Caller) -> Launch:
    """The user's files are read afresh, so an edit needs no restart and harms no running agent."""
    cols, rows = request.cols or DEFAULT_COLS, request.rows or DEFAULT_ROWS
    limits.require_screen_size(cols, rows)
    limits.require_within("name", len(request.name or ""), limits.NAME_CHARACTERS)
    require_command(request.command)
    cwd = caller.folder(request.cwd)
    env = _environment(caller.env, request.env or {}, cwd)
    config, profiles = load_config(), load_profiles(paths.profiles_folder())
    named, mode = request.cli_type, request.mode or config.mode
    worktree, zone = find_worktree(cwd, env), local_zone(env)
    profile = profiles.recognise(request.command) if named is None else profiles.named(named)
    settings = overlay(config.settings_for(worktree, cwd), request.config)
    require_known_fallback(settings)
    return Launch(
        request=request,
        cwd=cwd,
        env=env,
        cols=cols,
        rows=rows,
        profile=profile,
        worktree=worktree,
        settings=settings,
        mode=mode,
        until=parse_until(request.until, mode, zone),
        zone=zone,
        inheritance=caller.inheritance,
        restart_repeats=restart_repeats(profile, request.command, profiles),
        guarded_clis=profiles.guard_names,
    )


def preset_named(name: str, config: Config, profiles: Profiles) -> Sequence[str]:
    """The user's own comes first. Empty if there is none."""
    if name in config.presets:
        return config.presets[name].command
    named = (it for it in profiles if name.lower() in (it.name.lower(), it.title.lower()))
    return next((each.preset for each in named), ())


def require_known_fallback(settings: Settings) -> None:
    """A mistyped name would otherwise show only at the limit, with nobody there."""
    if (name := settings.fallback) and isinstance(name, str):
        config, profiles = load_config(), load_profiles(paths.profiles_folder())
        if not preset_named(name, config, profiles):
            known = [*config.presets, *(each.name for each in profiles if each.preset)]
            advice = suggestion(name, known) or "; give a command as a list"
            cause = f"fallback: no preset is named {name[:100]!r}{advice}"
            raise UnstuckError(Code.INVALID_PARAMS, cause)


def require_command(command: Sequence[str]) -> None:
    if not command:
        raise UnstuckError(Code.INVALID_PARAMS, "command: must not be empty")
    for index, word in enumerate(command):
        require_plain(f"command[{index}]", word)


def overlay(settings: Settings, changes: Json | None) -> Settings:
    try:
        return settings.overlaid(changes) if changes else settings
    except ShapeError as error:
        raise UnstuckError(Code.INVALID_PARAMS, f"config.{error}") from None


def parse_until(text: str | None, mode: Mode, zone: tzinfo) -> int | None:
    if text is not None and mode is Mode.MANUAL:
        raise UnstuckError(Code.INVALID_PARAMS, "until: the mode is manual already")
    try:
        return None if text is None else next_time_of_day(text, epoch_now(), zone)
    except ValueError as error:
        raise UnstuckError(Code.INVALID_PARAMS, f"until: {error}") from None


def require_plain(name: str, text: str) -> None:
    try:
        if b"\0" not in os.fsencode(text):
            return
    except UnicodeError:
        pass
    raise UnstuckError(Code.INVALID_PARAMS, f"{name}: holds a NUL or a character that is not valid")


def _environment(
    base: Mapping[str, str], changes: Mapping[str, str | None], cwd: str
) -> dict[str, str]:
    # These describe the client's terminal, not the agent's.
    inherited = {name: text for name, text in base.items() if name not in ("COLUMNS", "LINES")}
    if inherited.get("TERM", "dumb") in ("", "dumb"):
        inherited["TERM"] = "xterm-256color"
    env = {
        name: text
        for name, text in {**inherited, "PWD": cwd, **changes}.items()
        if text is not None
    }
    for name, text in env.items():
        if not name or "=" in name:
            raise UnstuckError(Code.INVALID_PARAMS, f"env: {name!r} is not a variable's name")
        require_plain(f"env.{name}", name + text)
    return env
