"""Walks through a script as the shell would, and shows each command to the rules."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from attrs import evolve, frozen

from unstuck.guard.access import Paths
from unstuck.guard.call import Call, Script
from unstuck.guard.losses import Losses
from unstuck.guard.policy import Cover, UserRules
from unstuck.guard.rules import (
    dispatch,
    dotenv,
    foreseeable,
    powershell,
    redirects,
    typing_in,
    variables,
)
from unstuck.guard.running import Running
from unstuck.guard.scratch import Scratch
from unstuck.guard.shell import syntax
from unstuck.guard.shell.budget import Budget
from unstuck.guard.shell.expansion import (
    DOWNLOADED,
    LIST_SEPARATOR,
    MAYBE_EMPTY,
    SECRET,
    SOME_NUMBER,
    UNKNOWN,
    Expander,
    has_wildcard,
    is_known,
    markers_in,
    shown,
)
from unstuck.guard.shell.parser import parse
from unstuck.guard.shell.scope import Scope
from unstuck.guard.shell.syntax import UnreadableError

MAX_CALL_DEPTH = 16


@frozen
class Unknown:
    """A call that breaks no rule, but is held where the guard has to know what it does."""

    reason: str
    looks_like_a_program: bool


class Walk(ABC):
    """A pass over a command line. It keeps the first reason of each kind to hold that line."""

    def __init__(
        self,
        paths: Paths,
        user: UserRules,
        budget: Budget,
        *,
        is_one_of_many_readings: bool,
        how: Running = Running.PLAINLY,
    ) -> None:
        self.how = how
        self.is_one_of_many_readings = is_one_of_many_readings
        self.paths = paths
        self.scratch = Scratch(paths)
        self.losses = Losses(paths)
        self.files: dict[str, str] = {}
        self.has_unpacked_download = False
        self.held_by_rule: str | None = None
        self.held_by_user: str | None = None
        self.unknown: list[Unknown] = []
        self._user = user
        self.budget = budget
        self._depth = 0
        self._is_piped_on = False
        self._is_elsewhere = False
        self._functions: dict[str, syntax.Statement] = {}
        self._uncalled: list[syntax.Statement] = []
        place = paths.place
        known = {"HOME": place.home, "TMPDIR": next(iter(place.temp), UNKNOWN), "USER": "user"}
        self._scope = Scope((place.cwd,), known)

    def line(self, text: str) -> None:
        self.losses.note_line(text)
        if SECRET in self._statement(parse(text, self.budget), None):
            self.report("It prints a variable that holds a credential.")
        while self._uncalled:
            self._statement(self._uncalled.pop(), None)

    def objection(self) -> str | None:
        """The disk is asked only about a line that no rule holds."""
        return self.held_by_rule or self.losses.objection()

    @property
    @abstractmethod
    def in_script(self) -> str: ...

    @abstractmethod
    def run_file(self, call: Call, script: Script, args: Sequence[str]) -> str: ...

    def report(self, reason: str) -> None:
        self.held_by_rule = self.held_by_rule or reason

    def run(self, call: Call) -> str:
        text = " ".join(call.words)
        self.budget.spend(4 + len(call.words), text + (call.stdin or ""))
        self.held_by_user = self.held_by_user or self._user.hold_reason(text)
        if (cover := self._user.cover(text)) > call.cover:
            call = evolve(call, cover=cover)
        with self._deeper():
            if body := self._functions.get(call.words[0]):
                self._uncalled = [other for other in self._uncalled if other is not body]
                self._call_function(call, body)
                if self.in_script:
                    return UNKNOWN
            self._follow_builtin(call)
            if self._user.hold_unlisted and not body and not dispatch.is_listed(call):
                call.hold("is not a listed program, and `holdUnlisted` is on", call.words[0])
            output = dispatch.judge(call)
            if not body:
                self._judge_how_it_runs(call)
        if output is None:
            # A program that is handed a credential does not print it; one that filters it does.
            return UNKNOWN + markers_in(text.replace(SECRET, "") + (call.stdin or ""))
        return output

    def run_script(self, call: Call, script: str, args: Sequence[str]) -> str:
        if not is_known(script):
            if DOWNLOADED in script:
                call.hold("runs downloaded code that can't be read first", call.words[0])
            call.cannot_tell("runs computed code that can't be read first", call.words[0])
            return UNKNOWN
        outer, was_elsewhere = self._scope, self._is_elsewhere
        self._is_elsewhere = call.is_elsewhere
        if call.program not in ("eval", "source", "."):
            self._scope = evolve(outer.copy(), cwds=(call.cwd,))
            self._scope.set_arguments(args)
        try:
            return self._statement(parse(script, self.budget), call.stdin)
        except syntax.NotShellError as error:
            call.cannot_tell(f"runs a script that can't be read: {error}", call.words[0])
            return UNKNOWN
        finally:
            self._scope, self._is_elsewhere = outer, was_elsewhere

    def _call_function(self, call: Call, body: syntax.Statement) -> None:
        with self._scope.in_function(call.args):
            self._statement(body, call.stdin)

    def _judge_how_it_runs(self, call: Call) -> None:
        is_unsandboxed = Running.UNSANDBOXED in self.how
        is_open = (is_unsandboxed or Running.TYPED_INTO in self.how) and typing_in.takes_commands(
            call, is_piped_on=self._is_piped_on
        )
        if is_open and Running.TYPED_INTO in self.how:
            call.hold("takes commands from its terminal, where the guard can't see them")
        if Running.IN_POWERSHELL in self.how and not powershell.is_known_command(call):
            self._note_unknown(call, "is a PowerShell command that the guard doesn't know")
        if is_unsandboxed and (is_open or not foreseeable.is_foreseeable(call)):
            does = "would run outside the sandbox, and the guard can't tell what it does"
            self._note_unknown(call, does)

    def _note_unknown(self, call: Call, does: str, part: str = "") -> None:
        if call.cover is Cover.NONE:
            reason = f"`{shown(part or ' '.join(call.words))}` {does}."
            self.unknown.append(Unknown(reason, foreseeable.looks_like_a_program(call)))

    def _statement(self, statement: syntax.Statement, stdin: str | None) -> str:
        """Returns what the statement prints."""
        self.budget.spend(1 + len(self._scope.variables) // 20)
        match statement:
            case syntax.Command():
                return self._command(dotenv.without_unshown_file(statement), stdin)
            case syntax.Pipeline(stages):
                return self._pipeline(dotenv.without_unshown_files(stages), stdin)
            case syntax.Chain():
                return self._chain(statement, stdin)
            case syntax.Block():
                return self._block(statement, stdin)
            case syntax.If(condition, then, otherwise):
                ways = ((condition, then), (otherwise,) if otherwise else ())
                arms = tuple(syntax.Block(each, is_optional=True) for each in ways if each)
                return self._block(syntax.Block(arms), stdin)
            case syntax.Loop():
                return self._loop(statement, stdin)
            case syntax.Case(subject, _, cases):
                return self._block(syntax.Block((subject, *(body for _, body in cases))), stdin)
            case syntax.Function(name, body):
                self._functions[name] = body
                self._uncalled.append(body)
                return ""

    def _pipeline(self, stages: Sequence[syntax.Statement], stdin: str | None) -> str:
        outer = self._is_piped_on
        for stage in stages:
            self._is_piped_on = outer or stage is not stages[-1]
            stdin = self._block(syntax.Block((stage,), is_subshell=True), stdin)
        return stdin or ""

    def _chain(self, chain: syntax.Chain, stdin: str | None) -> str:
        """After `a && b`, the shell may be as `a` left it or as `b` did."""
        stopped_at: list[Scope] = []
        output = ""
        for operator, link in chain.links:
            if operator == "||":
                self._scope.merge(*stopped_at)
            output += self._statement(link, stdin)
            stopped_at.append(self._scope.copy())
        self._scope.merge(*stopped_at)
        return output

    def _block(self, block: syntax.Block, stdin: str | None) -> str:
        before = self._scope.copy()
        targets = self._targets(block.redirects)
        cover = self._user.cover("{…}") if targets else Cover.NONE
        calls = [Call(self, ("{…}",), cwd, stdin, cover) for cwd in before.cwds if targets]
        for call in calls:
            stdin = redirects.read(call, targets)
        output = "".join(self._statement(statement, stdin) for statement in block.body)
        for call in calls:
            redirects.write(call, targets, output or UNKNOWN)
        if block.is_subshell:
            self._scope.restore(before)
        elif block.is_optional:
            self._scope.merge(before)
        return output

    def _loop(self, loop: syntax.Loop, stdin: str | None) -> str:
        values = [
            # Without quotes, an empty value makes no round.
            UNKNOWN if field == MAYBE_EMPTY and not isinstance(word[0], syntax.Text) else field
            for word in loop.values
            for field in self._expander().fields(word)
        ]
        # Two rounds show what one round leaves behind for the next.
        rounds = values * 2 if len(values) == 1 else values or [UNKNOWN] * 2
        before = self._scope.copy()
        output = ""
        for value in rounds:
            if loop.variable:
                self._scope.variables[loop.variable] = value
            output += self._block(loop.body, stdin)
        if not values or any(map(has_wildcard, values)):
            self._scope.merge(before)
        return output

    def _command(self, command: syntax.Command, stdin: str | None) -> str:
        expander = self._expander(stdin)
        words = tuple(field for word in command.words for field in expander.fields(word))
        if words:
            words = (variables.program_named(command.words[0], words[0]), *words[1:])
        assigned = {
            assignment.name: LIST_SEPARATOR.join(map(expander.text, assignment.values))
            for assignment in command.assignments
        }
        targets = self._targets(command.redirects)
        cover = self._user.cover(command.source)
        outer = dict(self._scope.variables)
        self._scope.variables.update(assigned)
        output = ""
        starts = self._scope.cwds
        self._scope.moved_to = ()
        for cwd in starts:
            call = Call(self, words or (">",), cwd, stdin, cover, self._is_elsewhere)
            if targets:
                call = evolve(call, stdin=redirects.read(call, targets))
            for name, value in assigned.items():
                variables.judge_assignment(call, name, value)
                if Running.UNSANDBOXED in self.how and name == "PATH":
                    self._note_unknown(
                        call, "would pick the programs to run outside the sandbox", name
                    )
            output = self.run(call) if words else ""
            redirects.write(call, targets, output)
        self._scope.finish_moving()
        if words and words[0] not in _DECLARERS:
            self._scope.forget(assigned, outer)
        return output

    def _follow_builtin(self, call: Call) -> None:
        """Keeps up with the commands that change the shell itself."""
        known = self._scope.variables
        match call.words[0], call.operands():
            case ("cd" | "pushd", ["-"]) | ("popd", _):
                self._scope.moved_to += self._scope.previous
            case "cd" | "pushd", operands:
                target = operands[0] if operands else known.get("HOME", UNKNOWN)
                self._scope.moved_to += (self.paths.absolute(target, call.cwd),)
            case "read" | "mapfile" | "readarray", operands:
                lines = (call.stdin or UNKNOWN).split()
                known.update(dict.fromkeys(operands, lines[0] if len(lines) == 1 else UNKNOWN))
            case "unset", operands:
                known.update(dict.fromkeys(operands, ""))
            case "printf", _:
                known.update(dict.fromkeys(call.values("-v"), UNKNOWN))
            case "shopt" | "setopt", _:
                self.losses.lose_track()
            case "shift", operands:
                count = operands[0] if operands else "1"
                self._scope.shift(int(count if re.fullmatch("[0-9]", count) else SOME_NUMBER))
            case "set", _ if "--" in call.args:
                self._scope.set_arguments(("set", *call.args[call.args.index("--") + 1 :]))
            case name, operands if name in _DECLARERS:
                known.update(
                    {operand.partition("=")[0]: UNKNOWN for operand in operands if "=" in operand}
                )

    def _targets(self, given: tuple[syntax.Redirect, ...]) -> list[tuple[str, str]]:
        if not given:
            return []
        expander = self._expander()
        return [
            (redirect.operator, target)
            for redirect in given
            for target in (
                [expander.text(redirect.target)]
                if redirect.operator == "<<"
                else expander.fields(redirect.target)
            )
        ]

    def _expander(self, stdin: str | None = None) -> Expander:
        cwd, *others = self._scope.cwds
        known = {**self._scope.variables, "PWD": UNKNOWN if others else cwd}
        return Expander(known, lambda substitution: self._substitute(substitution, stdin))

    def _substitute(self, substitution: syntax.Substitution, stdin: str | None) -> str:
        output = self._block(syntax.Block((substitution.body,), is_subshell=True), stdin)
        if not substitution.as_file:
            return output.rstrip("\n")
        path = f"/dev/fd/{100 + self.budget.spent}"
        self.files[self.paths.real(path, "/")] = output
        return path

    @contextmanager
    def _deeper(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > MAX_CALL_DEPTH:
            raise UnreadableError("its commands call each other too often")
        yield
        self._depth -= 1


_DECLARERS = {"export", "local", "declare", "typeset", "readonly"}
