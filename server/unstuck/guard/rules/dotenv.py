"""Reading a `.env` file in a way that shows only its names, and so no credential."""

import re
from collections.abc import Sequence

from attrs import evolve

from unstuck.guard.shell.syntax import Command, Statement, Text, Word
from unstuck.guard.tables import names

_FILE = re.compile(r"(?:[\w./~-]*/)?\.env(?:\.[\w.*-]+)?\*?")
_PASS_LINES_ON = names("cat grep egrep sort uniq head tail")
_NAME = r"(?:[\w+*?()]|\\[ws+]|\[[\w-]+\]|\[\^\#?=\#?\]|\[\[:(?:alnum|upper|space):\]_?\])"
_SHOWS_ONLY_NAMES = re.compile(
    rf"""(?x)
      cut (?:\ -s)? (?: \ -d\ ?= \ -f\ ?1 | \ -f\ ?1 \ -d\ ?= ) (?:\ -s)?
    | awk \ -F\ ?= \ (?: !?/[^/]*/ | NF )? \ ? \{{\ ?print\ \$1 (?:\ ?"[^"]*")? ;?\ ?\}}
    | sed (?:\ -[nEre])* \ s/=\.[*+]\$?/[^/&\\]*/[gp]*
    | e?grep (?:\ -[EP])? \ -[EP]?o[EP]? (?:\ -[EP])? \ \^{_NAME}+=?
    | e?grep (?:\ -[Ei])? \ -[Eis]*[qc][Eis]* (?:\ -[Ei])? \ (?:{_NAME}|[|^])+=?
    """
)


def without_unshown_file(command: Command) -> Command:
    """The command, less its `.env` files if it shows none of their values."""
    if ".env" not in command.source:
        return command
    cleared = _without_files(command)
    return cleared if _shows_only_names(cleared) else command


def without_unshown_files(stages: Sequence[Statement]) -> Sequence[Statement]:
    """A pipeline's stages, less the `.env` files whose values one of them cuts off."""
    if not any(isinstance(it, Command) and ".env" in it.source for it in stages):
        return stages
    cleared: list[Statement] = []
    for at, stage in enumerate(stages):
        if not (isinstance(stage, Command) and stage.words):
            break
        cleared.append(command := _without_files(stage))
        if _shows_only_names(command):
            return [*cleared, *stages[at + 1 :]]
        writes = any(_text(each.target) != "/dev/null" for each in command.redirects)
        # `sort -o` writes the lines to a file, and `grep -o` can take a value from its name.
        has_output = any(re.match(r"-\w*o|--o", _text(word)) for word in stage.words)
        if writes or has_output or _text(stage.words[0]) not in _PASS_LINES_ON:
            break
    return stages


def _without_files(command: Command) -> Command:
    words = (word for word in command.words if not _FILE.fullmatch(_text(word)))
    redirects = (
        each
        for each in command.redirects
        if not (each.operator == "<" and _FILE.fullmatch(_text(each.target)))
    )
    return evolve(command, words=tuple(words), redirects=tuple(redirects))


def _shows_only_names(command: Command) -> bool:
    return bool(_SHOWS_ONLY_NAMES.fullmatch(" ".join(map(_text, command.words))))


def _text(word: Word) -> str:
    """A part that is computed becomes a NUL, which no pattern here takes for a name."""
    return "".join(part.text if isinstance(part, Text) else "\0" for part in word)
