"""Works out the shell lines that `make` would run for some goals.

Both sides of a conditional count. A function other than `shell` gives text that is not known.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from attrs import Factory, define

from unstuck.guard.shell.syntax import UnreadableError

MAX_INCLUDES = 20
MAX_EXPANSIONS = 20_000
MAX_NESTING = 20
MAX_TEXT = 200_000

_NOT_KNOWN = "${_MAKE_FUNCTION:?}"
_QUOTES_UNKNOWN = re.compile(rf"[^']*+(?:'[^']*+'[^']*+)*?'[^']*?{re.escape(_NOT_KNOWN)}")
"""In single quotes, the shell would take the stand-in for plain text."""
_ASSIGNMENT = re.compile(r"(?:(?:export|override)\s+)*([\w.-]+)\s*(:{0,3}|[?+!])=\s*(.*)")
_RULE = re.compile(r"([^:=]+)::?(?!=)([^;]*)(?:;(.*))?")
_INCLUDE = re.compile(r"[-s]?include\s+(.*)")
_CONDITIONAL = re.compile(r"(?:ifn?eq|ifn?def|else|endif)\b")
_DEFINITION = re.compile(r"(?ms)^define[ \t]+([\w.-]+)[^\n]*\n(.*?)(?:^endef\b|\Z)")


@define
class _Target:
    needs: list[str] = Factory(list)
    recipe: list[str] = Factory(list)


class Makefile:
    def __init__(self, read: Callable[[str], str], given: Mapping[str, str]) -> None:
        """`read` gives a file's text by its name. `given` are the command line's variables."""
        self._read, self._given = read, given
        self._variables = {"MAKE": "make", "RM": "rm -f", "CC": "cc", "CXX": "c++"}
        self._targets: dict[str, _Target] = defaultdict(_Target)
        self._includes = self._expansions = 0

    def include(self, name: str) -> None:
        self._includes += 1
        text = self._read(name) if self._includes <= MAX_INCLUDES else ""
        self._variables.update(_DEFINITION.findall(text))
        current: list[_Target] = []
        for line in re.sub(r"\\\n[ \t]*", " ", _DEFINITION.sub("", text)).splitlines():
            bare = line.partition("#")[0].strip()
            if line.startswith("\t") and current:
                for target in current:
                    target.recipe.append(line.strip())
            elif bare and not _CONDITIONAL.match(bare):
                current = self._declare(bare)

    def recipes(self, goals: Sequence[str]) -> dict[str, list[str]]:
        """The shell lines of each goal and of all that it needs, by target."""
        first = [name for name in self._targets if not name.startswith(".") and "%" not in name]
        default = self._variables.get(".DEFAULT_GOAL", "").split() or first[:1]
        found: dict[str, list[str]] = {}
        for name in self._with_needs(goals or default):
            target, stem = self._rule_for(name)
            needs = [each.replace("%", stem) for each in target.needs]
            own = {"@": name, "<": "".join(needs[:1]), "^": " ".join(needs), "*": stem}
            text = self._expand("\n".join(target.recipe), own)
            readable = (line for line in text.splitlines() if not _QUOTES_UNKNOWN.match(line))
            lines = [line.lstrip("@+- \t") for line in readable]
            found[name] = ["\n".join(lines)] if ".ONESHELL" in self._targets else lines
        return found

    def _declare(self, line: str) -> list[_Target]:
        """Returns the targets that the next recipe lines belong to."""
        if assignment := _ASSIGNMENT.fullmatch(line):
            self._assign(*assignment.groups())
        elif included := _INCLUDE.fullmatch(line):
            for name in self._expand(included[1], {}).split():
                self.include(name)
        elif rule := _RULE.fullmatch(line):
            if own := _ASSIGNMENT.fullmatch(rule[2].strip()):
                self._variables.setdefault(own[1], own[3])
                return []
            targets = [self._targets[name] for name in self._expand(rule[1], {}).split()]
            for target in targets:
                target.needs += self._expand(rule[2], {}).replace("|", " ").split()
                target.recipe += filter(None, [rule[3]])
            return targets
        return []

    def _assign(self, name: str, operator: str, value: str) -> None:
        earlier = self._variables.get(name)
        if operator == "!":
            value = f"$(shell {value})"
        elif operator == "+":
            value = f"{earlier or ''} {value}"
        elif operator.startswith(":"):
            value = self._expand(value, {}).replace("$", "$$")
        if operator != "?" or earlier is None:
            self._variables[name] = value

    def _with_needs(self, goals: Sequence[str]) -> Iterator[str]:
        pending, seen = list(goals), set()
        while pending:
            if (name := pending.pop(0)) not in seen:
                seen.add(name)
                yield name
                pending += self._targets.get(name, _Target()).needs

    def _rule_for(self, name: str) -> tuple[_Target, str]:
        """The target's own rule or else a pattern's, with what the `%` stands for."""
        if name in self._targets:
            return self._targets[name], ""
        for pattern, target in self._targets.items():
            start, percent, end = pattern.partition("%")
            if percent and name.startswith(start) and name.endswith(end):
                return target, name.removeprefix(start).removesuffix(end)
        return _Target(), ""

    def _expand(self, text: str, own: Mapping[str, str], depth: int = 0) -> str:
        done, at = "", 0
        while (dollar := text.find("$", at)) >= 0:
            end = _end_of_reference(text, dollar)
            name = text[dollar + 2 : end - 1] if end > dollar + 2 else text[dollar + 1 : end]
            done, at = done + text[at:dollar] + self._value(name, own, depth + 1), end
            self._expansions += 1
            if self._expansions > MAX_EXPANSIONS or len(done) > MAX_TEXT:
                raise UnreadableError("it expands to too much text")
        return done + text[at:]

    def _value(self, name: str, own: Mapping[str, str], depth: int) -> str:
        if depth > MAX_NESTING:
            return _NOT_KNOWN
        if name.startswith("shell "):
            return f"$({self._expand(name.removeprefix('shell '), own, depth)})"
        if fixed := {"$": "$", "CURDIR": "${PWD}", **own}.get(name):
            return fixed
        if (value := self._given.get(name, self._variables.get(name))) is not None:
            return self._expand(value, own, depth)
        # Make takes any other variable from the environment, as the shell does.
        return f"${{{name}}}" if name.isidentifier() else _NOT_KNOWN


def _end_of_reference(text: str, dollar: int) -> int:
    opener = text[dollar + 1 : dollar + 2]
    if (closer := {"(": ")", "{": "}"}.get(opener)) is None:
        return dollar + 2
    depth = 0
    for at in range(dollar + 1, len(text)):
        depth += (text[at] == opener) - (text[at] == closer)
        if not depth:
            return at + 1
    return len(text)
