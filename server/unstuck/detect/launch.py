"""Finds the program that a command starts, behind launchers, interpreters and shells."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

_SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh", "fish"})
_LAUNCHERS: dict[str, frozenset[str]] = {
    # Each with its words that take a value, which must not be taken for the program.
    "env": frozenset({"-u", "--unset", "-C", "--chdir"}),
    "exec": frozenset({"-a"}),
    "command": frozenset(),
    "nohup": frozenset(),
    "time": frozenset(),
    "caffeinate": frozenset({"-t", "-w"}),
    "nice": frozenset({"-n"}),
    "sudo": frozenset({"-u", "-g"}),
    "npx": frozenset({"-p", "--package", "--prefix", "--registry"}),
    "npm": frozenset({"-p", "--package", "--prefix", "--registry"}),
    "bunx": frozenset({"-p", "--package"}),
    "pnpx": frozenset({"--package"}),
    "pnpm": frozenset({"--package", "-C", "--dir"}),
    "yarn": frozenset({"-p", "--package"}),
    "bun": frozenset(),
    "deno": frozenset(),
    "node": frozenset({"-r", "--require", "--import"}),
    "uvx": frozenset({"--from", "--with", "--python"}),
    "pipx": frozenset({"--spec", "--python"}),
}
_VERBS = frozenset({"exec", "dlx", "x", "run"})
_ASSIGNMENT = re.compile(r"\w+=")
_RUNS_A_STRING = re.compile(r"-[a-z]*c[a-z]*")
_PACKAGE_IN_PATH = re.compile(r".*node_modules/((?:@[^/]+/)?[^/.][^/]*)/")
_DECORATION = re.compile(r"^npm:|(?<=.)@[^/]*$|\.(?:[cm]?js|exe|cmd)$")


def program_names(command: Sequence[str]) -> Iterator[str]:
    """The names by which the programs that a command starts may be known."""
    words = list(command)
    while words and _ASSIGNMENT.match(words[0]):
        del words[0]
    if not words:
        return
    program = PurePosixPath(words[0]).name
    if program in _SHELLS:
        yield from _in_shell(words[1:])
    elif program in _LAUNCHERS:
        yield from program_names(_after_options(words[1:], _LAUNCHERS[program]))
    else:
        yield _DECORATION.sub("", words[0])
        yield _DECORATION.sub("", program)
        if package := _PACKAGE_IN_PATH.match(words[0]):
            yield package[1]


def _after_options(words: list[str], take_a_value: frozenset[str]) -> list[str]:
    while words and (words[0].startswith("-") or words[0] in _VERBS):
        words = words[2 if words[0] in take_a_value else 1 :]
    return words


def _in_shell(arguments: list[str]) -> Iterator[str]:
    flags = [index for index, word in enumerate(arguments) if _RUNS_A_STRING.fullmatch(word)]
    script = _after_options(arguments[flags[0] :], frozenset()) if flags else []
    if not script:
        return
    lexer = shlex.shlex(script[0].replace("\n", ";"), posix=True, punctuation_chars=";&|()")
    lexer.whitespace_split = True
    try:
        words = [*lexer, ";"]
    except ValueError:
        return
    start = 0
    for index, word in enumerate(words):
        if word and not word.strip(";&|()"):
            yield from program_names(words[start:index])
            start = index + 1
