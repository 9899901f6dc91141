"""Brings edits of the guard's lists, the check and `fallback` in `config.toml` to a running agent.

The file is looked at before anything is judged: at output, at a hook's event, and twice a second
while a prompt is pending. So an agent at rest costs nothing.
"""

from __future__ import annotations

import asyncio
import logging
import time

from attrs import evolve

from unstuck.agents.driver import Driver
from unstuck.agents.starting.launch import Launch, overlay
from unstuck.config import paths
from unstuck.config.file import load_config
from unstuck.config.rules import Rules
from unstuck.errors import UnstuckError
from unstuck.parsing.convert import Json, camel
from unstuck.project.worktree import Worktree
from unstuck.settings import Settings

POLL_S = 0.5
SETTLE_S = 0.5
"""A file is empty or missing for a moment while it is saved, so a newer one loosens nothing."""
_FOLLOWED = ("verify", "verify_attempts", "verify_timeout_ms", "fallback")

log = logging.getLogger(__name__)


class RuleWatcher:
    def __init__(self, launch: Launch, driver: Driver) -> None:
        self._requested, self._followed = Rules(), set(_FOLLOWED)
        self.add_request(launch.request.config)
        self._driver, self._path = driver, paths.config_file()
        self._worktree = launch.worktree
        self._seen: object = None
        self._asking = False
        self._timer: asyncio.TimerHandle | None = None

    def add_request(self, config: Json | None) -> None:
        """What a client has asked for stays, whatever the file says."""
        self._requested += Rules.of(overlay(Settings(), config))
        self._followed -= {name for name in _FOLLOWED if camel(name) in (config or ())}

    def move_to(self, worktree: Worktree) -> None:
        """The agent works in another project."""
        self._worktree, self._seen = worktree, None
        self.refresh()

    def note_prompt(self, *, pending: bool) -> None:
        self._asking = pending
        if pending:
            self._look_again()

    def refresh(self) -> None:
        version, changed_at = self._version()
        settled = abs(time.time() - changed_at) >= SETTLE_S
        if (version, settled) != self._seen:
            self._seen = (version, settled)
            self._load(settled=settled)
        if self._asking or not settled:
            self._look_again()

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _version(self) -> tuple[object, float]:
        """What changes with the file, and when it did. For a missing one, its folder tells when."""
        try:
            file = self._path.stat()
        except OSError:
            if self._seen == (None, True) or not self._path.parent.is_dir():
                return None, 0
            return None, self._path.parent.stat().st_mtime
        return (file.st_ino, file.st_size, file.st_ctime_ns), file.st_ctime

    def _load(self, *, settled: bool) -> None:
        with self._driver as session:
            settings, cwd = session.context.settings, session.context.identity.cwd
            try:
                in_file = load_config().settings_for(self._worktree, cwd)
            except UnstuckError as error:
                if settled:
                    log.warning("%s", error)
                    session.note_bad_config(f"The guard keeps its earlier patterns: {error}")
                return
            rules = Rules.of(in_file) + self._requested
            if settled:
                followed = {name: getattr(in_file, name) for name in self._followed}
                new = rules.put_in(evolve(settings, **followed))
            else:
                new = Rules.of(settings).tightened_by(rules).put_in(settings)
            if new != settings:
                session.set_settings(new)
            session.note_bad_config(None)

    def _look_again(self) -> None:
        self._timer = self._timer or asyncio.get_running_loop().call_later(POLL_S, self._on_timer)

    def _on_timer(self) -> None:
        self._timer = None
        self.refresh()
