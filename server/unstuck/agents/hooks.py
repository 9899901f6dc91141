"""One agent's hooks: adds them to each start, and keeps the folder that they reach the server by.

All of it follows from the agent's `Launch`, so a new server can listen again for a running agent.
"""

from __future__ import annotations

import logging
import shlex
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from json import dumps
from pathlib import Path, PurePath

from attrs import evolve

from unstuck.adapters import adapter_of
from unstuck.adapters.hooks import (
    FOLDER_VARIABLE,
    SCRIPT,
    HookDialect,
    HookSite,
    Option,
    keep_file,
)
from unstuck.adapters.usage import PLUGIN_LOG
from unstuck.agents.hook_listener import Hear, HookListener
from unstuck.agents.starting.conversations import folder_and_env
from unstuck.agents.starting.launch import Launch
from unstuck.agents.starting.sandboxes import opened_to_hooks
from unstuck.config import paths
from unstuck.core.hooks import HoldBy, HookEvent, Reply
from unstuck.core.spending import Cap
from unstuck.errors import UnstuckError
from unstuck.process import hook_program
from unstuck.process.hook_program import SOCKET, UNGUARDED
from unstuck.process.shared_socket import listen_at, make_socket_folder
from unstuck.profiles.invocations import is_cli, split_arguments
from unstuck.profiles.launch import Program, Rewrite, find_programs
from unstuck.profiles.schema import Profile
from unstuck.project.worktree import find_worktree
from unstuck.shapes import Mode

CHECK_EVERY_S = 0.5

# The last two come of settings in the user's command that are not of the shape that they should be.
_NOT_ADDED = (OSError, UnstuckError, ValueError, RecursionError, TypeError, AttributeError)

log = logging.getLogger(__name__)


class _NoHooks(ValueError):
    """The command is not one to which hooks can be added."""


def remove_hook_folder(run: str) -> None:
    shutil.rmtree(_folder_of(run), ignore_errors=True)


class AgentHooks:
    """Does nothing for an agent that gets no hooks."""

    def __init__(self, launch: Launch) -> None:
        self.conversation: str | None = None
        """The CLI's own, once the session has adopted one."""
        self.obstacle: str | None = None
        """Why the latest start has no hooks, or is not likely to run them."""
        self.are_wanted = launch.settings.hooks and adapter_of(launch.profile).hooks is not None
        self._launch, self.folder = launch, _folder_of(launch.run)
        self._dialect: HookDialect | None = None
        if self.are_wanted:
            try:
                self._dialect = _dialect_of(launch, self.folder)
            except _NoHooks as error:
                self.obstacle = str(error)
        self._listener: HookListener | None = None
        self._hear: Hear | None = None
        self._checked_at = 0.0
        self._guarding = launch.settings.guard_calls
        if (self.folder / SCRIPT).exists():
            self._guarding = not (self.folder / UNGUARDED).exists()
        elif self._guarding is None:
            self._guarding = launch.mode is not Mode.MANUAL

    @property
    def guarding(self) -> bool:
        return bool(self._guarding)

    @contextmanager
    def added_to(
        self, command: Sequence[str], env: Mapping[str, str]
    ) -> Iterator[tuple[list[str], dict[str, str]]]:
        """The command and environment for one start. If hooks can't be added, it has none."""
        own_env = {name: text for name, text in env.items() if not name.endswith(FOLDER_VARIABLE)}
        self.conversation = None
        if self._dialect:
            try:
                self._write_folder(self._dialect)
                command, variables, self.obstacle = self._add(self._dialect, command)
                own_env |= variables
            except _NOT_ADDED as error:
                log.warning("%s starts without hooks: %s", self._launch.profile.name, error)
                self.obstacle = str(error)
        try:
            yield list(command), own_env
        except UnstuckError:
            if not self._listener:
                self.close()
            raise

    def why_unmeasured(self, cap: Cap) -> str | None:
        """For a cap that its CLI can measure, why this launch can't."""
        if not self._dialect:
            return self.obstacle or "`hooks` is off"
        try:
            obstacle = self._add(self._dialect, self._launch.request.command)[2]
        except _NOT_ADDED as error:
            obstacle = str(error)
        return f"it runs no hooks: {obstacle}" if obstacle else self._dialect.why_unreported(cap)

    def listen(self, hear: Hear, repeats: Callable[[], bool] = bool) -> None:
        self._hear = hear
        if self._dialect:
            self._listener = HookListener(self._dialect, self._heard, repeats)
            self.keep_listening()

    def keep_listening(self) -> None:
        """Make the folder again if it is deleted. Call it on output, which every call causes."""
        if not (self._dialect and self._listener):
            return
        if time.monotonic() - self._checked_at < CHECK_EVERY_S:
            return
        self._checked_at = time.monotonic()
        try:
            is_whole = all((self.folder / name).exists() for name in (SOCKET, SCRIPT))
            if not (is_whole and self._listener.is_listening):
                self._write_folder(self._dialect)
                self._listener.listen(listen_at(self.folder / SOCKET))
        except (OSError, UnstuckError) as error:
            log.warning("could not listen for hooks in %s: %s", self.folder, error)

    def set_guarding(self, *, on: bool) -> None:
        self._guarding = on
        if self._dialect:
            with suppress(OSError):
                self._write_guarding()

    def close(self) -> None:
        if self._listener:
            self._listener.close()
        self._listener = None
        remove_hook_folder(self._launch.run)

    def _add(
        self, dialect: HookDialect, command: Sequence[str]
    ) -> tuple[list[str], Mapping[str, str], str | None]:
        """The command, its variables, and why it is not likely to run the hooks."""
        options, program, rewrite = _find_cli(self._launch.profile, command)
        setup = program.setup
        words = rewrite([word for each in dialect.arguments(options) for word in each])
        variables = dialect.install()
        if setup.sandbox:
            launch = self._launch
            sandbox = _find_cli(launch.profile, [word.text for word in words])[1].setup.sandbox
            assert sandbox
            words = opened_to_hooks(sandbox, self.folder, variables, launch.cwd, launch.env)
        needed = variables.keys() - dialect.optional_variables
        replaced = (f"its command sets {name}" for name, _ in setup.variables if name in needed)
        return [word.text for word in words], variables, next(replaced, None) or dialect.obstacle()

    def _heard(self, event: HookEvent, reply: Reply) -> None:
        is_nested = self.conversation and event.conversation not in (None, self.conversation)
        if is_nested and event.call and event.hold_by is HoldBy.ASK:
            # A CLI that the agent started has inherited the hooks, and has nobody to ask.
            event = evolve(event, hold_by=HoldBy.DENY)
        if self._hear:
            self._hear(event, reply)

    def _write_folder(self, dialect: HookDialect) -> None:
        make_socket_folder()
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self._write_guarding()
        # A sandbox can be opened only to a file that exists.
        (self.folder / PLUGIN_LOG).touch()
        for name, content in dialect.files().items():
            keep_file(self.folder / name, content if isinstance(content, str) else dumps(content))
        program = [sys.executable, "-I", "-S", hook_program.__file__, str(self.folder)]
        keep_file(self.folder / SCRIPT, f'exec {shlex.join(program)} "$1"\n')

    def _write_guarding(self) -> None:
        if self._guarding:
            (self.folder / UNGUARDED).unlink(missing_ok=True)
        else:
            (self.folder / UNGUARDED).touch()


def _folder_of(run: str) -> Path:
    return paths.socket_folder() / f"hooks-{run}"


def _dialect_of(launch: Launch, folder: Path) -> HookDialect:
    options, program, _ = _find_cli(launch.profile, launch.request.command)
    dialect, grammar = adapter_of(launch.profile).hooks, launch.profile.launch
    assert dialect and grammar
    cwd, env = folder_and_env(program.setup, launch.cwd, launch.env)
    site = HookSite(folder, options, cwd, env, partial(_root_for, launch), program.path)
    other_use = next(filter(site.has, grammar.not_a_session), None)
    if other_use and not site.has(*dialect.headless):
        raise _NoHooks(f"`{other_use}` runs no agent in this terminal")
    return dialect(site)


def _find_cli(
    profile: Profile, command: Sequence[str]
) -> tuple[Sequence[Option], Program, Rewrite]:
    own = [each for each in find_programs(command) if is_cli(each.path, profile)]
    if len(own) != 1 or not (rewrite := own[0].rewrite) or not profile.launch:
        raise _NoHooks(f"its command does not start {profile.title} in a known way")
    # Another user can't read the folder, and the CLI would refuse to start, or deny every call.
    launchers = " ".join(word.text for word in rewrite([])).split()
    if any(PurePath(word).name in ("sudo", "doas") for word in launchers):
        raise _NoHooks("it runs as another user")
    return split_arguments(profile.launch, own[0].arguments), own[0], rewrite


def _root_for(launch: Launch, cwd: str) -> str:
    """A linked worktree of the agent's repository is its own project. `cd` makes no other one."""
    started_in, found = launch.worktree, find_worktree(cwd, launch.env)
    is_linked = found.main_root == (started_in.main_root or started_in.root)
    return str(found.root if is_linked else started_in.root)
