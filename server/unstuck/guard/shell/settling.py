"""Tells whether a script has dealt with a variable's being empty, whichever way it goes."""

import re
from collections.abc import Collection, Mapping
from string import digits

from attrs import evolve, frozen

from unstuck.guard.shell import syntax
from unstuck.guard.shell.budget import Budget

_LEAVES = ("exit", "return", "continue", "break", "exec")
_SETS = ("read", "mapfile", "readarray", "printf", "getopts")
_VARIABLE = re.compile(r"\$\{?(\w+)")
_ALWAYS_PRINTS = re.compile(
    r"(?:dirname|realpath|readlink -f|pwd|date|uname|whoami|id|hostname|git rev-parse|go env)\b"
)
_REQUIRED = re.compile(r"\$\{(\w+):?[?=]")
# Without quotes, `[ -d $OUT ]` is true of an empty variable too.
_ALWAYS_TRUE = re.compile(r"(?<!\[)\[ -[a-y] \$\{?\w+\}? \]")


def tested_by(command: syntax.Command) -> list[str]:
    """A test of the number of arguments stands for one of each."""
    if not command.source.startswith(("[", "test ", "((")):
        return []
    counted = digits[1:] if "$#" in command.source else ""
    return [*_VARIABLE.findall(_ALWAYS_TRUE.sub("", command.source)), *counted]


def always_prints(statement: syntax.Statement) -> bool:
    match statement:
        case syntax.Block(body=(*_, last)) | syntax.Chain(links=(*_, (_, last))):
            return always_prints(last)
        case syntax.Command(source):
            return bool(_ALWAYS_PRINTS.match(source))
    return False


def required_by(command: syntax.Command) -> list[str]:
    return _REQUIRED.findall(command.source)


@frozen
class Settling:
    name: str
    is_tested: bool
    """The statement branches on the variable, so that one branch may deal with it for all."""
    functions: Mapping[str, syntax.Statement]
    left_empty: Collection[str]
    """The commands that set a variable, but perhaps to nothing."""
    budget: Budget

    def by(self, statement: syntax.Statement | None) -> bool:
        """Whether nothing gets past the statement without setting the variable."""
        self.budget.spend(1)
        enough = any if self.is_tested else all
        match statement:
            case syntax.Command():
                return self._by_command(statement)
            case syntax.Block(body, is_subshell=False):
                return any(map(self.by, body))
            case syntax.Loop(body, variable):
                return variable == self.name or self.by(body)
            case syntax.If(condition, then, otherwise):
                return self.by(condition) or enough(map(self.by, (then, otherwise)))
            case syntax.Case(arms=arms):
                has_default = any("*" in patterns.split("|") for patterns, _ in arms)
                return (has_default or self.is_tested) and enough(self.by(it) for _, it in arms)
            case syntax.Chain(links):
                # The ways out of `a && b || c` are through `b` and through `c`.
                found = [self.by(link) for _, link in links]
                has_else = links[-1][0] == "||" and all(found[-2:])
                return any(found) if self.is_tested else found[0] or has_else
        return False

    def _by_command(self, command: syntax.Command) -> bool:
        if command.source in self.left_empty:
            return False
        program, *words = command.source.split() or [""]
        if body := self.functions.get(program):
            others = {name: each for name, each in self.functions.items() if name != program}
            return evolve(self, functions=others).by(body)
        names = (*(each.name for each in command.assignments), *required_by(command))
        return program in _LEAVES or self.name in (words if program in _SETS else names)
