"""The user's `config.toml`. No file inside a project is ever read as configuration."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Protocol

from attrs import field, fields, frozen

from unstuck.config import paths
from unstuck.config.rules import Rules
from unstuck.config.run_keys import RunKeys
from unstuck.parsing.convert import Json, ShapeError, from_file
from unstuck.parsing.user_files import parse_toml, read_text
from unstuck.parsing.validators import between, not_empty
from unstuck.settings import Settings
from unstuck.shapes import Mode

FORMAT_VERSION = 1


class Extent(Protocol):
    """Where a project lies, as `project/worktree.py` decides it."""

    def lies_in(self, folder: Path) -> bool: ...

    def has_part(self, folder: Path) -> bool: ...


@frozen
class SavedPreset:
    command: tuple[str, ...] = field(validator=not_empty)
    mode: Mode | None = None


@frozen(kw_only=True)
class Config(Settings):
    """The default settings of every agent, and those of the server and its clients."""

    version: int = field(default=FORMAT_VERSION, validator=between(1, FORMAT_VERSION))
    mode: Mode = Mode.MANUAL
    metrics_port: int | None = field(default=None, validator=between(0, 65535))
    server_idle_ms: int = field(default=600_000, validator=between(0))
    projects: dict[str, Rules] = field(factory=dict)
    presets: dict[str, SavedPreset] = field(factory=dict)
    keys: RunKeys = field(factory=RunKeys)

    def settings_for(self, project: Extent) -> Settings:
        settings = Settings(**{each.name: getattr(self, each.name) for each in fields(Settings)})
        for folder, rules in self.projects.items():
            named = Path(os.path.realpath(Path(folder).expanduser()))
            if project.lies_in(named):
                settings = (Rules.of(settings) + rules).put_in(settings)
            elif project.has_part(named):
                # An agent may enter any part of its project, so a part can only tighten the whole.
                settings = (Rules.of(settings) + Rules(hold=rules.hold)).put_in(settings)
        return settings


def load_config() -> Config:
    path = paths.config_file()
    if not os.path.lexists(path):
        return Config()
    return parse_toml(read_text(path), path, _build)


def _build(table: Json) -> Config:
    version = table.get("version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ShapeError(("version",), f"format {version} needs a newer Unstuck")
    config = from_file(table, Config)
    for folder in config.projects:
        if not folder.startswith(("/", "~/")):
            raise ShapeError(("projects", folder), "must be an absolute path, or start with ~/")
    return config
