"""Tables of ways to call a program, written much as they are typed.

One usage a line; a line that starts with `|` or `&` continues the one above. Its parts:

    npm|yarn      the programs
    rm|delete*    the next subcommand, after any flags and their values
    ...           any operands may come in between
    -f|--force    one of these flags is given
    !-n|--check   none of these flags is given
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fnmatch import translate
from functools import cache

from attrs import frozen

from unstuck.guard.call import Call, is_flag


class Usages:
    """Finds the heading under which a call is listed."""

    def __init__(self, *tables: Mapping[str, str]) -> None:
        self._by_program: dict[str, list[tuple[_CallShape, str]]] = defaultdict(list)
        for heading, text in (entry for table in tables for entry in table.items()):
            for line in re.sub(r"\n\s*(?:&|(?=\|))", "", text).strip().splitlines():
                programs, *parts = line.split()
                for program in programs.split("|"):
                    self._by_program[program].append((_CallShape.of(parts), heading))
        self.programs = frozenset(self._by_program)

    def find(self, call: Call) -> str | None:
        listed = self._by_program.get(call.program, ())
        return next((heading for usage, heading in listed if usage.fits(call)), None)


@frozen
class _CallShape:
    subcommands: tuple[str, ...]
    needed: tuple[str, ...]
    excusing: str

    @staticmethod
    def of(parts: list[str]) -> "_CallShape":
        return _CallShape(
            tuple(part for part in parts if part[0] not in "-!"),
            tuple(part.replace("|", " ") for part in parts if part[0] == "-"),
            " ".join(part[1:].replace("|", " ") for part in parts if part[0] == "!"),
        )

    def fits(self, call: Call) -> bool:
        return (
            _leads_with(call.args, self.subcommands)
            and all(map(call.has, self.needed))
            and not call.has(self.excusing)
        )


def _leads_with(args: Sequence[str], subcommands: tuple[str, ...]) -> bool:
    """We don't know which flags take a value, so a word after a flag is tried both ways."""
    matched = {0}
    previous = ""
    for arg in args:
        if len(subcommands) in matched or not matched:
            break
        if not is_flag(arg) and not arg.startswith("+"):
            may_be_value = is_flag(previous) and "=" not in previous
            matched = {
                after
                for count in matched
                for after in _advance(subcommands, count, arg, may_be_value=may_be_value)
            }
        previous = arg
    return len(subcommands) in matched


def _advance(subcommands: tuple[str, ...], count: int, arg: str, *, may_be_value: bool) -> set[int]:
    is_gap = subcommands[count] == "..."
    after = {count} if is_gap or may_be_value else set()
    wanted = count + is_gap
    return after | {wanted + 1} if _pattern(subcommands[wanted]).match(arg) else after


@cache
def _pattern(choices: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, choices.split("|"))), re.IGNORECASE)
