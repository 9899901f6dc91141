"""The user's `config.toml`. No file inside a project is ever read as configuration."""

from __future__ import annotations

import os
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from attrs import asdict, evolve, field, fields, fields_dict, frozen

from unstuck import limits
from unstuck.config import paths
from unstuck.config.rules import Rules
from unstuck.config.run_keys import RunKeys
from unstuck.parsing.convert import Json, ShapeError, camel, from_file
from unstuck.parsing.user_files import parse_toml, read_text
from unstuck.parsing.validators import between, not_empty
from unstuck.settings import Settings, command_or_preset, shell_line
from unstuck.shapes import Mode

FORMAT_VERSION = 1


class Extent(Protocol):
    """Where a project lies, as `project/worktree.py` decides it."""

    def lies_in(self, folder: Path) -> bool: ...

    def has_part(self, folder: Path) -> bool: ...

    def is_within(self, cwd: str, part: Path) -> bool: ...


@frozen
class SavedPreset:
    command: tuple[str, ...] = field(validator=not_empty)
    mode: Mode | None = None


@frozen
class ProjectConfig(Rules):
    """A `[projects]` table. Its lists add up, and each other setting replaces the general one."""

    setup: str | None = field(default=None, validator=shell_line)
    setup_timeout_ms: int | None = field(default=None, validator=between(1))
    verify: str | None = field(default=None, validator=shell_line)
    verify_attempts: int | None = field(default=None, validator=between(0))
    verify_timeout_ms: int | None = field(default=None, validator=between(1))
    fallback: str | tuple[str, ...] | None = field(default=None, validator=command_or_preset)

    def laid_over(self, settings: Settings) -> Settings:
        """Leaves the lists as they are."""
        names = fields_dict(Settings).keys() - fields_dict(Rules).keys()
        given = asdict(
            self, recurse=False, filter=lambda it, value: it.name in names and value is not None
        )
        return evolve(settings, **given)


@frozen(kw_only=True)
class Config(Settings):
    """The default settings of every agent, and those of the server and its clients."""

    version: int = field(default=FORMAT_VERSION, validator=between(1, FORMAT_VERSION))
    mode: Mode = Mode.MANUAL
    metrics_port: int | None = field(default=None, validator=between(0, 65535))
    server_idle_ms: int = field(default=600_000, validator=between(0))
    alert_urls: tuple[str, ...] = field(default=(), repr=False)
    projects: dict[str, ProjectConfig] = field(factory=dict)
    presets: dict[str, SavedPreset] = field(factory=dict)
    keys: RunKeys = field(factory=RunKeys)

    def settings_for(self, project: Extent, cwd: str | None = None) -> Settings:
        """An agent that starts in a part of its project, at `cwd`, gets that part's check."""
        settings = Settings(**{each.name: getattr(self, each.name) for each in fields(Settings)})
        real = {it: Path(os.path.realpath(Path(it).expanduser())) for it in self.projects}
        # The innermost folder comes last, so its settings win.
        for folder in sorted(real, key=lambda it: len(real[it].parts)):
            named, rules = real[folder], self.projects[folder]
            if project.lies_in(named):
                settings = (Rules.of(settings) + rules).put_in(settings)
            elif project.has_part(named):
                # An agent may enter any part of its project, so a part can only tighten the whole.
                settings = (Rules.of(settings) + Rules(hold=rules.hold)).put_in(settings)
            else:
                continue
            if project.lies_in(named) or (cwd and project.is_within(cwd, named)):
                settings = rules.laid_over(settings)
        return settings


def load_config() -> Config:
    path = paths.config_file()
    if not os.path.lexists(path):
        return Config()
    return _parse(read_text(path), path)


@lru_cache(1)
def _parse(text: str, path: Path) -> Config:
    """Every agent asks after an edit, and so does each spawn and alert."""
    return parse_toml(text, path, _build)


def _build(table: Json) -> Config:
    version = table.get("version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ShapeError(("version",), f"format {version} needs a newer Unstuck")
    _require_apprise_urls(table.get("alertUrls", []))
    _refuse_misplaced(table.get("projects"))
    config = from_file(table, Config)
    for folder in config.projects:
        if not folder.startswith(("/", "~/")):
            raise ShapeError(("projects", folder), "must be an absolute path, or start with ~/")
    return config


def _refuse_misplaced(projects: object) -> None:
    """A line that is added at the end of the file belongs to the last table."""
    general = set(map(camel, fields_dict(Config).keys() - fields_dict(ProjectConfig).keys()))
    for folder, table in projects.items() if isinstance(projects, dict) else ():
        for name in general.intersection(table) if isinstance(table, dict) else ():
            cause = "can't be set for one project; move it above the first [table]"
            raise ShapeError(("projects", folder, name), cause)


def _require_apprise_urls(urls: object) -> None:
    """The converter's errors quote a wrong value and are logged, and these URLs are secrets."""
    if not isinstance(urls, list):
        raise ShapeError(("alertUrls",), 'must be a list such as ["ntfys://ntfy.sh/TOPIC"]')
    if len(urls) > limits.ALERT_URLS:
        raise ShapeError(("alertUrls",), f"has more than {limits.ALERT_URLS} URLs")
    for index, url in enumerate(urls):
        if not (isinstance(url, str) and "://" in url):
            raise ShapeError(("alertUrls", index), "must be a URL such as ntfys://ntfy.sh/TOPIC")
