"""Finds the programs that a command starts, behind launchers, interpreters and shells."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import PurePosixPath

from attrs import evolve, field, frozen

from unstuck.profiles.script import ScriptCommand, Word, split_script

MOST_LAUNCHERS = 20

Rewrite = Callable[[Sequence[Word]], list[Word]]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@frozen
class _Launcher:
    with_value: frozenset[str] = field(default="", converter=_words)
    verbs: frozenset[str] = field(default="", converter=_words)
    operands: int = 0
    """How many words of its own come before the program, such as the duration of `timeout`."""
    runs_scripts: bool = False
    """Without `exec`, `dlx` or `x`, the name may be a package's script, which can do anything."""


_RUN_A_PACKAGE = _words("exec dlx x")
_NPM_OPTIONS = "-p --package --prefix --registry -C --dir --cwd"
_PACKAGE_MANAGER = _Launcher(_NPM_OPTIONS, "exec dlx x run", runs_scripts=True)
_LAUNCHERS = {
    **dict.fromkeys(("command", "nohup", "setsid", "arch"), _Launcher()),
    **dict.fromkeys(("npx", "bunx", "pnpx"), _Launcher(_NPM_OPTIONS)),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), _PACKAGE_MANAGER),
    **dict.fromkeys(("sudo", "doas"), _Launcher("-u --user -g --group")),
    **dict.fromkeys(("timeout", "gtimeout"), _Launcher("-s --signal -k --kill-after", operands=1)),
    "env": _Launcher("-u --unset -C --chdir"),
    "exec": _Launcher("-a"),
    "time": _Launcher("-f -o"),
    "caffeinate": _Launcher("-t -w"),
    "nice": _Launcher("-n --adjustment"),
    "ionice": _Launcher("-c --class -n --classdata"),
    "stdbuf": _Launcher("-i -o -e"),
    "direnv": _Launcher(verbs="exec", operands=1),
    "deno": _Launcher(verbs="run x"),
    "node": _Launcher("-r --require --import"),
    "uvx": _Launcher("--from --with --python"),
    "pipx": _Launcher("--spec --python", "run"),
}
SHELLS = _words("sh bash zsh dash ksh fish")
_SETUP = _words("cd export unset set source . nvm umask ulimit clear echo printf sleep exit true :")
_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
_RUNS_A_STRING = re.compile(r"-[a-z]*c[a-z]*")
_PACKAGE_IN_PATH = re.compile(r".*node_modules/((?:@[^/]+/)?[^/.][^/]*)/")
_PREFIX_OR_SUFFIX = re.compile(r"^npm:|(?<=.)@[^/]*$|\.(?:[cm]?js|exe|cmd)$")


@frozen
class Setup:
    """The variables that a command sets and the folders that it enters first, unexpanded."""

    variables: tuple[tuple[str, str], ...] = ()
    folders: tuple[str, ...] = ()
    """Each folder is relative to the one before."""

    def with_variables(self, words: Sequence[Word]) -> Setup:
        found = filter(None, (_ASSIGNMENT.match(word.text) for word in words))
        return evolve(self, variables=(*self.variables, *((each[1], each[2]) for each in found)))

    def with_folder(self, folder: str) -> Setup:
        return evolve(self, folders=(*self.folders, folder))


@frozen
class Program:
    path: str
    arguments: tuple[Word, ...]
    setup: Setup
    rewrite: Rewrite | None
    """Rebuilds the whole command with new arguments for this program. None if that is unsafe."""
    side_effect: bool = False
    """True for a redirection or a substitution, which the shell performs without a program."""

    @property
    def names(self) -> list[str]:
        return names_of(self.path)

    @property
    def does_work(self) -> bool:
        """False if the program only prepares the environment or leaves a shell open."""
        name = PurePosixPath(self.path).name or self.path
        is_shell = name in SHELLS or name == "$SHELL"
        left_open = is_shell and all(word.text.startswith("-") for word in self.arguments)
        return self.side_effect or not (left_open or name in _SETUP)


def find_programs(command: Sequence[str]) -> list[Program]:
    return list(_in_words([Word.literal(each) for each in command], Setup(), list, 0))


def names_of(path: str) -> list[str]:
    """The names by which the executable or package at this path may be known."""
    package = _PACKAGE_IN_PATH.match(path)
    names = [_PREFIX_OR_SUFFIX.sub("", each) for each in (path, PurePosixPath(path).name)]
    return [*names, package[1]] if package else names


def _in_words(
    words: Sequence[Word], setup: Setup, rewrite: Rewrite | None, depth: int
) -> Iterator[Program]:
    """`rewrite` rebuilds the whole command with a replacement for `words`."""
    start = next((at for at, word in enumerate(words) if not _ASSIGNMENT.match(word.text)), None)
    if start is None:
        return
    setup, name = setup.with_variables(words[:start]), PurePosixPath(words[start].text).name
    rest, rewrite = words[start + 1 :], _between(rewrite, words[: start + 1])
    if depth < MOST_LAUNCHERS and name in _LAUNCHERS:
        yield from _behind_launcher(name, rest, setup, rewrite, depth + 1)
    elif depth < MOST_LAUNCHERS and name in SHELLS and (at := _script_index(rest)):
        rewrite = None if rest[at].expands else _between(rewrite, rest[:at], rest[at + 1 :])
        yield from _in_script(rest[at].text, setup, rewrite, depth + 1)
    else:
        yield Program(words[start].text, tuple(rest), setup, rewrite)


def _behind_launcher(
    name: str, words: Sequence[Word], setup: Setup, rewrite: Rewrite | None, depth: int
) -> Iterator[Program]:
    launcher, texts = _LAUNCHERS[name], [word.text for word in words]
    at, operands = 0, launcher.operands
    while at < len(texts):
        if name == "env" and texts[at] in ("-C", "--chdir"):
            setup = setup.with_folder("".join(texts[at + 1 : at + 2]))
        if texts[at].startswith("-") or texts[at] in launcher.verbs:
            at += 2 if texts[at] in launcher.with_value else 1
        elif operands:
            at, operands = at + 1, operands - 1
        else:
            break
    own, rest = texts[:at], words[at:]
    is_a_file = "/" in "".join(texts[at : at + 1])
    if launcher.runs_scripts and _RUN_A_PACKAGE.isdisjoint(own) and not is_a_file:
        rewrite = None
    rewrite = _between(rewrite, words[:at])
    if name == "npm" and "--" not in own:
        # npm takes every option for itself, up to a `--`.
        ended = texts[at + 1 : at + 2] in ([], ["--"])
        rest = [*rest[:1], *rest[2:]] if ended else rest
        rewrite = _between(rewrite, [Word.literal("--")]) if ended else None
    yield from _in_words(rest, setup, rewrite, depth)


def _script_index(words: Sequence[Word]) -> int | None:
    """Where the script of a shell's `-c` is among its arguments."""
    runs_a_string = False
    for at, word in enumerate(words):
        if runs_a_string and not word.text.startswith("-"):
            return at
        runs_a_string |= bool(_RUNS_A_STRING.fullmatch(word.text))
    return None


def _in_script(script: str, setup: Setup, rewrite: Rewrite | None, depth: int) -> Iterator[Program]:
    for command in split_script(script):
        words = command.words
        splice = partial(_splice, rewrite, script, words) if rewrite and command.plain else None
        programs = list(_in_words(words, setup, splice, depth))
        yield from programs
        if _has_side_effect(command, programs):
            yield Program(":", (), setup, None, side_effect=True)
        if not words:
            continue
        if words[0].text == "cd":
            setup = setup.with_folder(words[-1].text if words[1:] else "~")
        elif words[0].text == "export":
            setup = setup.with_variables(words)


def _has_side_effect(command: ScriptCommand, programs: Sequence[Program]) -> bool:
    """A working program's own arguments and redirections are counted with that program."""
    working = [each for each in programs if each.does_work]
    arguments = {word for each in working for word in each.arguments}
    substitutes = any(word.runs_a_command for word in command.words if word not in arguments)
    return substitutes or (command.writes and not working)


def _splice(rewrite: Rewrite, script: str, old: Sequence[Word], new: Sequence[Word]) -> list[Word]:
    written = " ".join(word.source for word in new)
    return rewrite([Word.literal(script[: old[0].start] + written + script[old[-1].end :])])


def _between(
    rewrite: Rewrite | None, before: Sequence[Word], after: Sequence[Word] = ()
) -> Rewrite | None:
    if rewrite is None:
        return None
    return lambda words: rewrite([*before, *words, *after])
