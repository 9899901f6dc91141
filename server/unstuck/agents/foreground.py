"""Follows a known CLI that a shell or a script starts inside an agent.

Only output leads to a look at the processes, so a silent agent costs nothing. A CLI changes the
terminal's mode before it draws, so it is found before its first dialog is read.
"""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable

from unstuck.agents.driver import Driver
from unstuck.agents.places import place_of_cli
from unstuck.agents.rule_watcher import RuleWatcher
from unstuck.agents.starting.launch import Launch
from unstuck.agents.stored.state import InnerCli
from unstuck.config import paths
from unstuck.errors import UnstuckError
from unstuck.process import running
from unstuck.process.child import Child
from unstuck.profiles.invocations import session_of
from unstuck.profiles.loading import GENERAL, Profiles, built_in_profiles
from unstuck.profiles.schema import Profile
from unstuck.project.worktree import find_worktree
from unstuck.session.following import Folder, Following
from unstuck.store.profiles import load_profiles

GAP_S = (0.1, 5.0)
"""The least and the most time between two looks. It doubles while the terminal stays as it is."""
QUIET_S = 2
"""How long looks go on after output. A CLI ends some time after its last."""


class Foreground:
    def __init__(
        self,
        launch: Launch,
        driver: Driver,
        following: Following,
        rules: RuleWatcher,
        pty: Callable[[], Child],
    ) -> None:
        self.worktree = launch.worktree
        """The one in which the agent works just now."""
        self._launch, self._driver, self._following = launch, driver, following
        self._rules, self._pty = rules, pty
        self._profiles = _profiles_to_follow(launch)
        self.cli: InnerCli | None = None
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._terminal: object = None
        self._gap, self._output_at, self._looked_at = GAP_S[0], 0.0, 0.0

    def note_output(self) -> None:
        """Call it before the output is read."""
        if not self._profiles:
            return
        pty, self._output_at = self._pty(), self._loop.time()
        alive = self.cli and running.exists(self.cli.pid)
        if (terminal := (pty.foreground_group(), pty.line_settings(), alive)) != self._terminal:
            self._terminal, self._gap = terminal, GAP_S[0]
            self.close()
            # Letting go can't wait: a key for the CLI would reach the shell.
            due = self.cli or self._output_at >= self._looked_at + self._gap
            if due and not self._driver.in_step:
                self.look()
        self._look_later()

    def look(self) -> None:
        """An agent that has exited stays as it was last seen."""
        pty, self._looked_at = self._pty(), self._loop.time()
        if not self._profiles or (group := pty.foreground_group()) is None:
            return
        before, found = self.cli, _find_cli(pty.pid, group, self._profiles)
        if found == before:
            return
        self.cli = found
        profile, folder = self._enter()
        with self._driver as session:
            if before and not (found and found.profile == before.profile):
                self._following.note_ended()
            self._following.switch(profile, folder)
            self._rules.move_to(self.worktree)
            session.advance()

    def restore(self, cli: InnerCli | None) -> None:
        self.cli = cli
        if cli:
            self._following.restore(*self._enter())
            self._rules.move_to(self.worktree)

    def start_over(self, launch: Launch) -> None:
        """A handover has given the agent another program."""
        self._launch, self._profiles = launch, _profiles_to_follow(launch)
        self.cli, self.worktree = None, launch.worktree
        self._rules.move_to(self.worktree)

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None

    def _enter(self) -> tuple[Profile | None, Folder]:
        launch, cli = self._launch, self.cli
        named = (each for each in self._profiles or () if cli and each.name == cli.profile)
        profile, cwd = next(named, None), cli.cwd if cli else launch.cwd
        self.worktree = find_worktree(cwd, launch.env) if cli else launch.worktree
        self._pty().cli = profile.name if profile and profile.has_own_box else None
        command = cli.command if cli else launch.request.command
        place = place_of_cli(launch, profile or launch.profile, command, cwd, self.worktree)
        return profile, Folder(cwd, place, self.worktree.describe())

    def _look_later(self) -> None:
        if not self._timer:
            self._timer = self._loop.call_at(self._looked_at + self._gap, self._on_timer)

    def _on_timer(self) -> None:
        self._timer, self._gap = None, min(2 * self._gap, GAP_S[1])
        self.look()
        if self._looked_at < self._output_at + QUIET_S:
            self._look_later()


def _profiles_to_follow(launch: Launch) -> Profiles | None:
    """None for an agent that is a CLI itself: any other inside it is only its tool."""
    if launch.profile.name != GENERAL:
        return None
    try:
        profiles = load_profiles(paths.profiles_folder())
    except UnstuckError:
        # Only at a takeover, which reports it.
        profiles = built_in_profiles()
    return profiles if profiles.recognise(launch.request.command).name == GENERAL else None


def _find_cli(root: int, group: int, profiles: Profiles) -> InnerCli | None:
    for process in running.in_group(root, group):
        if session := session_of(process.command, profiles):
            cwd = os.path.realpath(os.path.join(process.cwd, session.folder))  # noqa: PTH118
            return InnerCli(process.pid, session.profile.name, cwd, tuple(process.command))
    return None
