"""The guard's checks. Each returns a reason for a person, or None to pass, and none raises."""

import contextlib
import copy
import re
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Concatenate, ParamSpec

from attrs import evolve

from unstuck.guard import prompts
from unstuck.guard.access import Paths
from unstuck.guard.disk import Disk, TooManyFilesError
from unstuck.guard.place import Place
from unstuck.guard.policy import Policy, UserRules
from unstuck.guard.rows import Rows
from unstuck.guard.rules import powershell
from unstuck.guard.running import Running
from unstuck.guard.script_walk import ScriptWalk
from unstuck.guard.shell.budget import Budget
from unstuck.guard.shell.expansion import shown
from unstuck.guard.shell.syntax import NotShellError, UnreadableError
from unstuck.guard.shell.tree import require_plain_text
from unstuck.guard.walk import Unknown, Walk

_HIDDEN_PART = re.compile(
    r"^[ (\[]*(?:[↑↓…]|\.\.\.) ?(?:first |last |\+)?\d+ (?:more )?(?:lines?|hidden)"
    r"|^\(value cannot be shown|…\Z|\A…",
    re.MULTILINE,
)

_Arguments = ParamSpec("_Arguments")
_Check = Callable[Concatenate["Guard", _Arguments], str | None]


def _failing_closed(check: _Check[_Arguments]) -> _Check[_Arguments]:
    @wraps(check)
    def closed(
        guard: "Guard", /, *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> str | None:
        try:
            return check(guard, *args, **kwargs)
        except UnreadableError as error:
            return f"The guard can't read it: {shown(str(error), 120)}."
        except TooManyFilesError as error:
            return f"{error}, which is too many to look at."
        except TimeoutError as error:
            return f"One of your patterns timed out: {error}."
        except Exception as error:
            return f"The guard failed on it ({type(error).__name__})."

    return closed


class Guard:
    """Creating one raises `PatternError` if the policy has a pattern that is not valid."""

    def __init__(self, place: Place, policy: Policy) -> None:
        self._place = place
        self._user = UserRules(policy)

    def seeing(self, disk: Disk, *, is_reported: bool = False) -> "Guard":
        """The same guard with this disk, which remembers the same patterns as timed out."""
        guard = copy.copy(self)
        guard._place = evolve(self._place, disk=disk, is_reported=is_reported)
        return guard

    @_failing_closed
    def check_command(self, line: str, how: Running = Running.PLAINLY) -> str | None:
        """A shell line whose exact text is known."""
        return self._check_readings([line], Budget(), how)

    @_failing_closed
    def check_rows(
        self, rows: Sequence[str], width: int | None, how: Running = Running.PLAINLY
    ) -> str | None:
        """A command as drawn in rows of `width` cells; with None, every break is a newline."""
        budget = Budget()
        drawn = Rows(rows, width)
        allowed = [line for line in self._user.allowed_commands if drawn.could_be(line)]
        return self._check_readings(allowed or drawn.readings(budget), budget, how)

    @_failing_closed
    def check_leaving(self, line: str) -> str | None:
        """Only what leaving the sandbox adds, for a line whose dangers a person has accepted."""
        budget = Budget()
        paths, how = Paths(self._place, budget), Running.UNSANDBOXED
        walk = ScriptWalk(paths, self._user, budget, is_one_of_many_readings=False, how=how)
        walk.line(line)
        return next((each.reason for each in walk.unknown), None)

    @_failing_closed
    def check_edit(self, path: str, *, in_part: bool = False) -> str | None:
        require_plain_text(path)
        paths = Paths(self._place, Budget())
        return self._user.hold_reason(path) or prompts.against_edit(path, paths, in_part=in_part)

    @_failing_closed
    def check_tool(self, tool: str | None, subject: str | None) -> str | None:
        """A tool as a dialog names it, which may be only a part of its name."""
        return self._check_tool(tool, subject, allowed=False)

    @_failing_closed
    def check_named_tool(self, name: str, subject: str | None, *, allowed: bool) -> str | None:
        """A tool by its real name. `allowed` says that a person has allowed it for the project."""
        return self._check_tool(name, subject, allowed=allowed or self._user.allows_tool(name))

    @_failing_closed
    def check_risk(self, name: str, risk: str | None, *, allowed: bool) -> str | None:
        """What an adapter has against a tool stands unless a person has allowed that tool."""
        return risk if risk and not (allowed or self._user.allows_tool(name)) else None

    @_failing_closed
    def check_hold_patterns(self, text: str) -> str | None:
        return self._user.hold_reason(text)

    @_failing_closed
    def check_unasked_read(self, path: str) -> str | None:
        """A read that the CLI allows by itself may leave the project, but not reach credentials."""
        why = Paths(self._place, Budget()).against_reading(path, self._place.cwd)
        return self._user.hold_reason(path) or (f"It reads {why}." if why else None)

    @_failing_closed
    def check_confirm(
        self, text: str, offered: Sequence[str] = (), question: str = ""
    ) -> str | None:
        """A question, with what was printed for it. Each line in `offered` may be a command."""
        require_plain_text(text := re.sub(r"[\r\f\v]", "\n", text))
        budget = Budget()
        paths = Paths(self._place, budget)
        if reason := self._user.hold_reason(text) or prompts.against_confirm(text, question, paths):
            return reason
        for command in dict.fromkeys((*prompts.quoted_commands(text), *filter(None, offered))):
            # Prose names no listed program, and may not parse.
            walk = ScriptWalk(paths, UserRules(Policy()), budget, is_one_of_many_readings=False)
            with contextlib.suppress(NotShellError):
                walk.line(command)
            if reason := walk.objection():
                return reason
        return None

    def _check_tool(self, tool: str | None, subject: str | None, *, allowed: bool) -> str | None:
        text = " ".join(filter(None, (tool, subject)))
        require_plain_text(text)
        paths, user = Paths(self._place, Budget()), self._user
        return user.hold_reason(text) or prompts.against_tool(
            tool, subject, paths, user.readable, allowed=allowed
        )

    def _check_readings(self, readings: Sequence[str], budget: Budget, how: Running) -> str | None:
        """Of the command lines that the rows could be, one must parse and none may be dangerous."""
        paths = Paths(self._place, budget)
        failures, many = [], len(readings) > 1
        unknown: list[list[Unknown]] = []
        for line in readings:
            walk = ScriptWalk(paths, self._user, budget, is_one_of_many_readings=many, how=how)
            try:
                if reason := self._check_line(line, walk):
                    return reason
            except NotShellError as error:
                failures.append(error)
            else:
                unknown.append([] if self._is_allowed(line) else walk.unknown)
        if len(failures) == len(readings):
            raise failures[0]
        # Nearly any wrap can be read as a newline before an unknown word.
        found = (
            each for one in unknown for each in one if each.looks_like_a_program or all(unknown)
        )
        return next((each.reason for each in found), None)

    def _is_allowed(self, line: str) -> bool:
        return line.strip() in self._user.allowed_commands

    def _check_line(self, line: str, walk: Walk) -> str | None:
        require_plain_text(line)
        if not line.strip():
            raise UnreadableError("no command shows")
        if hidden := _HIDDEN_PART.search(line):
            raise UnreadableError(f"a part is hidden behind `{hidden[0].strip()}`")
        if reason := self._user.hold_reason(line):
            return reason
        is_allowed = self._is_allowed(line)
        try:
            if Running.IN_POWERSHELL in walk.how:
                powershell.require_plain(line)
            walk.line(line)
        except UnreadableError:
            if not is_allowed:
                raise
        return walk.held_by_user or (None if is_allowed else walk.objection())
