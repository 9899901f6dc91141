"""Follows a command line into the scripts that it runs.

A script that this run has changed is judged like typed commands, except that what can't be read
passes. An unchanged script is not judged, and is followed only to the scripts that it runs.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from fnmatch import fnmatchcase

from attrs import Factory, define, evolve

from unstuck.guard.call import Call, Script
from unstuck.guard.policy import Cover, Policy, UserRules
from unstuck.guard.running import Running
from unstuck.guard.shell import syntax
from unstuck.guard.shell.expansion import MAYBE_EMPTY, UNKNOWN, Expander, is_known, markers_in
from unstuck.guard.shell.parser import parse_leniently
from unstuck.guard.shell.settling import Settling, always_prints, required_by, tested_by
from unstuck.guard.shell.syntax import UnreadableError
from unstuck.guard.walk import Walk

MAX_NESTED_SCRIPTS = 8
LONG_SCRIPT = 5000
"""In characters. The budget of a typed line may not last to the end of a longer one."""

_ALLOWS_ALL = UserRules(Policy(allow=("(?s).+",)))
_ASSIGNED = re.compile(r"\b(\w+)=")


@define
class _ScriptShell:
    """The shell that runs a script and the files that the script sources."""

    unset: str = MAYBE_EMPTY
    """What a variable that nothing has set stands for."""
    traps: list[Call] = Factory(list)
    tested: list[str] = Factory(list)
    """The variables of its tests so far."""
    left_empty: set[str] = Factory(set)
    """The commands that have set a variable to what may be empty."""

    def set_options(self, words: Sequence[str]) -> None:
        letters = "".join(word for word in words if re.fullmatch(r"-\w+", word))
        self.unset = UNKNOWN if "u" in letters or "nounset" in words else self.unset
        self.unset = MAYBE_EMPTY if "+u" in words else self.unset


class ScriptWalk(Walk):
    _scripts: tuple[Script, ...] = ()
    """The scripts that are running, outermost first."""
    _process: _ScriptShell | None = None
    _defined_in: tuple[tuple[syntax.Statement, Script], ...] = ()
    """The body of each function that a script has defined."""
    _typed_rules: UserRules
    _spent_on_scripts = 0

    @property
    def in_script(self) -> str:
        return f"In {self._scripts[-1].name}, as changed in this run: " if self._scripts else ""

    def run_file(self, call: Call, script: Script, args: Sequence[str]) -> str:
        is_allowed = call.cover is Cover.WHOLE and self._user is not _ALLOWS_ALL
        if is_allowed or script in self._scripts or len(self._scripts) >= MAX_NESTED_SCRIPTS:
            return UNKNOWN
        output = ""
        # Only a look at the disk can afford a long script, since it has a deadline of its own.
        is_long = script.is_changed and len(script.text) > LONG_SCRIPT
        is_long = is_long and self.paths.place.disk.can_be_seen()
        room = self.budget.room_for(script.text) if is_long else nullcontext()
        with self._inside(script), room, self._started(call, args) as process:
            if script.text.startswith("#!"):
                process.set_options(script.text.partition("\n")[0].split())
            for statement in parse_leniently(script.text, self.budget):
                output += self._if_readable(statement, call.stdin)
        return UNKNOWN + (markers_in(output) if script.is_changed else "")

    def report(self, reason: str) -> None:
        if not self._scripts or self._scripts[-1].is_changed:
            super().report(self.in_script + reason)

    def run(self, call: Call) -> str:
        if process := self._process:
            if call.program == "trap" and call not in process.traps:
                process.traps.append(call)
                return ""
            if call.program == "set":
                process.set_options(call.args)
            elif call.program == "cd" and call.operands() == [MAYBE_EMPTY]:
                self._scope.moved_to += (call.cwd,)
            elif call.program == "cd" and call.operands() == [f"{MAYBE_EMPTY}/"]:
                self._scope.moved_to += ("/",)
        return super().run(call)

    def _follow_builtin(self, call: Call) -> None:
        super()._follow_builtin(call)
        if self._process and call.program == "read" and _is_unread(call.stdin or UNKNOWN):
            named = call.operands("-a -d -n -N -p -t -u") or ["REPLY"]
            self._scope.variables |= dict.fromkeys(named, MAYBE_EMPTY)

    @contextmanager
    def _inside(self, script: Script) -> Iterator[None]:
        """Scripts share a budget of their own, so that a long one can't hold the typed line."""
        outer = (self._scripts, self._user, self.how, self._depth)
        spent = self.budget.spent
        if not self._scripts:
            self._typed_rules, self.budget.spent = self._user, self._spent_on_scripts
        self._scripts += (script,)
        self._user = self._typed_rules if script.is_changed else _ALLOWS_ALL
        self.how, self._depth = self.how & Running.TYPED_INTO, 0
        try:
            with suppress(UnreadableError):
                yield
        finally:
            self._scripts, self._user, self.how, self._depth = outer
            if not self._scripts:
                self._spent_on_scripts, self.budget.spent = self.budget.spent, spent

    @contextmanager
    def _started(self, call: Call, args: Sequence[str]) -> Iterator[_ScriptShell]:
        is_sourced = call.program in ("source", ".")
        outer = (self._scope, self._process, self._uncalled, self._is_elsewhere)
        functions, self._uncalled, self._is_elsewhere = self._functions, [], call.is_elsewhere
        if not (is_sourced and self._process):
            self._scope, self._process = (
                evolve(self._scope.copy(), cwds=(call.cwd,)),
                _ScriptShell(),
            )
        if not is_sourced:
            self._functions = {}
            self._scope.set_arguments(args)
        process, source = self._process, self._scope.variables.get("BASH_SOURCE", UNKNOWN)
        self._scope.variables["BASH_SOURCE"] = args[0]
        try:
            yield process
            # A trap reads its variables when the script ends.
            for trap in list(process.traps) if process is not outer[1] else ():
                self.run(trap)
        finally:
            self._scope.variables["BASH_SOURCE"] = source
            self._scope, self._process, self._uncalled, self._is_elsewhere = outer
            self._functions = functions

    def _if_readable(self, statement: syntax.Statement | str, stdin: str | None) -> str:
        if isinstance(statement, str):
            self._scope.variables |= dict.fromkeys(_ASSIGNED.findall(statement), UNKNOWN)
        else:
            with suppress(UnreadableError):
                return self._statement(statement, stdin)
        return UNKNOWN

    def _statement(self, statement: syntax.Statement, stdin: str | None) -> str:
        if self._scripts and isinstance(statement, syntax.Function):
            self._defined_in += ((statement.body, self._scripts[-1]),)
        if self._scripts and isinstance(statement, syntax.Case):
            statement = evolve(statement, arms=self._reachable(statement))
        # A loop that reads options sets nothing in a script that was given none.
        is_idle = isinstance(statement, syntax.Loop) and self._scope.variables.get("@") == ""
        branches = is_idle or isinstance(statement, syntax.If | syntax.Case | syntax.Chain)
        if self._process and branches:
            return self._branching(statement, stdin, self._process)
        return super()._statement(statement, stdin)

    def _branching(
        self, statement: syntax.Statement, stdin: str | None, process: _ScriptShell
    ) -> str:
        """A variable that may be empty still may be afterwards, unless each way has seen to it."""
        before, earlier_tests = dict(self._scope.variables), len(process.tested)
        if isinstance(statement, syntax.Case) and statement.variable:
            self._note_checked([statement.variable], process)
            process.tested.append(statement.variable)
        output = super()._statement(statement, stdin)
        tested, variables = process.tested[earlier_tests:], self._scope.variables
        for name, value in variables.items():
            is_touched = value != before.get(name) or name in tested
            if is_touched and before.get(name, process.unset) in ("", MAYBE_EMPTY):
                known = self._functions, process.left_empty, self.budget
                if not Settling(name, name in tested, *known).by(statement):
                    variables[name] = MAYBE_EMPTY
                elif value == MAYBE_EMPTY:
                    variables[name] = UNKNOWN
        return output

    def _reachable(self, case: syntax.Case) -> tuple[tuple[str, syntax.Block], ...]:
        """`./dev.sh test` does not run the script's `deploy)`."""
        value = self._scope.variables.get(case.variable, UNKNOWN)
        if not is_known(value):
            return case.arms
        unclear = []
        for patterns, body in case.arms:
            if "$" in patterns or "[:" in patterns:
                unclear.append((patterns, body))
            elif any(fnmatchcase(value, each) for each in patterns.split("|")):
                return (*unclear, ("*", body))
        return tuple(unclear)

    def _call_function(self, call: Call, body: syntax.Statement) -> None:
        owner = next((script for each, script in self._defined_in if each is body), None)
        if owner is None or self._scripts[-1:] == (owner,):
            return super()._call_function(call, body)
        with self._inside(owner):
            return super()._call_function(call, body)

    def _command(self, command: syntax.Command, stdin: str | None) -> str:
        output = super()._command(command, stdin)
        if not self._process:
            return output
        named = command.source.split() if "read " in command.source else []
        named += (each.name for each in command.assignments)
        if MAYBE_EMPTY in map(self._scope.variables.get, named):
            self._process.left_empty.add(command.source)
        self._process.tested += (tested := tested_by(command))
        self._note_checked([*tested, *required_by(command)], self._process)
        return output

    def _note_checked(self, names: Sequence[str], process: _ScriptShell) -> None:
        for name in names:
            if self._scope.variables.get(name, process.unset) in ("", MAYBE_EMPTY):
                self._scope.variables[name] = UNKNOWN

    def _expander(self, stdin: str | None = None) -> Expander:
        expander = super()._expander(stdin)
        expander.unset = self._process.unset if self._process else None
        return expander

    def _substitute(self, substitution: syntax.Substitution, stdin: str | None) -> str:
        """Neither `set -e` nor `set -u` stops at a command that succeeds and prints nothing."""
        output = super()._substitute(substitution, stdin)
        may_be_empty = self._process and _is_unread(output) and not always_prints(substitution.body)
        return MAYBE_EMPTY if may_be_empty else output


def _is_unread(text: str) -> bool:
    return bool(text) and not text.strip(f"{UNKNOWN}{MAYBE_EMPTY}\n")
