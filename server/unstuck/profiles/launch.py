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
    with_two: frozenset[str] = field(default="", converter=_words)
    with_three: frozenset[str] = field(default="", converter=_words)
    enters: frozenset[str] = field(default="", converter=_words)
    """The options whose value is the program's folder."""
    needs_dashes: bool = False
    """All words before a `--` are the launcher's own."""
    claims: str = ""
    """A pattern for the options that it takes for itself even after the program, up to a `--`."""
    confines: bool = False

    def values_of(self, option: str) -> int:
        counts = {1: self.with_value, 2: self.with_two, 3: self.with_three}
        return next((count for count, options in counts.items() if option in options), 0)


_RUN_A_PACKAGE = _words("exec dlx x")
_NPM_OPTIONS = "-p --package --prefix --registry -C --dir --cwd"
_PACKAGE_MANAGER = _Launcher(_NPM_OPTIONS, "exec dlx x run", runs_scripts=True)
_LAUNCHERS = {
    **dict.fromkeys(("command", "nohup", "setsid", "arch"), _Launcher()),
    **dict.fromkeys(("npx", "bunx", "pnpx"), _Launcher(_NPM_OPTIONS)),
    **dict.fromkeys(("pnpm", "yarn", "bun"), _PACKAGE_MANAGER),
    "npm": _Launcher(_NPM_OPTIONS, "exec dlx x run", runs_scripts=True, claims=".*"),
    **dict.fromkeys(("sudo", "doas"), _Launcher("-u --user -g --group")),
    **dict.fromkeys(("timeout", "gtimeout"), _Launcher("-s --signal -k --kill-after", operands=1)),
    "env": _Launcher("-u --unset -C --chdir", enters="-C --chdir"),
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
    "bwrap": _Launcher(
        """--args --argv0 --userns --userns2 --pidns --uid --gid --hostname --chdir --unsetenv
        --lock-file --sync-fd --remount-ro --overlay-src --tmp-overlay --ro-overlay --exec-label
        --file-label --proc --dev --tmpfs --mqueue --dir --seccomp --add-seccomp-fd --block-fd
        --userns-block-fd --info-fd --json-status-fd --cap-add --cap-drop --perms --size""",
        with_two="""--setenv --bind --bind-try --dev-bind --dev-bind-try --ro-bind --ro-bind-try
        --bind-fd --ro-bind-fd --file --bind-data --ro-bind-data --symlink --chmod""",
        with_three="--overlay",
        enters="--chdir",
        confines=True,
    ),
    "nono": _Launcher(
        "-a --allow -r --read -w --write --allow-file --read-file --write-file -p --profile",
        "run wrap",
        needs_dashes=True,
        confines=True,
    ),
    "srt": _Launcher(
        "-s --settings --control-fd",
        claims=r"-[cds].*|--(?:debug|settings|control-fd)(?:=.*)?|--",
        confines=True,
    ),
}
_SRT_PACKAGE = "@anthropic-ai/sandbox-runtime"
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
    sandbox: Sandbox | None = None
    """The innermost launcher that confines the program."""

    def with_variables(self, words: Sequence[Word]) -> Setup:
        found = filter(None, (_ASSIGNMENT.match(word.text) for word in words))
        return evolve(self, variables=(*self.variables, *((each[1], each[2]) for each in found)))

    def with_folder(self, folder: str) -> Setup:
        return evolve(self, folders=(*self.folders, folder))


@frozen
class Sandbox:
    name: str
    program: Word
    """As the command names it."""
    options: tuple[Sequence[Word], ...]
    """Each option with its values."""
    setup: Setup
    rewrite: Rewrite | None
    """Rebuilds the whole command with new options for the sandbox."""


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
    name = "srt" if _SRT_PACKAGE in names_of(words[start].text) else name
    if depth < MOST_LAUNCHERS and name in _LAUNCHERS:
        yield from _behind_launcher(name, words[start], rest, setup, rewrite, depth + 1)
    elif depth < MOST_LAUNCHERS and name in SHELLS and (at := _script_index(rest)):
        rewrite = None if rest[at].expands else _between(rewrite, rest[:at], rest[at + 1 :])
        yield from _in_script(rest[at].text, setup, rewrite, depth + 1)
    else:
        yield Program(words[start].text, tuple(rest), setup, rewrite)


def _behind_launcher(
    name: str,
    program: Word,
    words: Sequence[Word],
    setup: Setup,
    rewrite: Rewrite | None,
    depth: int,
) -> Iterator[Program]:
    launcher, texts = _LAUNCHERS[name], [word.text for word in words]
    options = _own_options(launcher, words)
    at = sum(map(len, options))
    own, rest = texts[:at], words[at:]
    if launcher.confines:
        options = [each for each in options if each[0].text != "--"]
        around = _between(rewrite, (), words[sum(map(len, options)) :])
        setup = evolve(setup, sandbox=Sandbox(name, program, tuple(options), setup, around))
    for flag, *values in ([word.text for word in option] for option in options):
        if flag in launcher.enters:
            setup = setup.with_folder("".join(values))
        elif flag == "--setenv":
            setup = setup.with_variables([Word.literal("=".join(values))])
    is_a_file = "/" in "".join(texts[at : at + 1])
    if launcher.runs_scripts and _RUN_A_PACKAGE.isdisjoint(own) and not is_a_file:
        rewrite = None
    if launcher.claims and texts[at - 1 : at] == ["-c"] and rest:
        # `srt -c` takes a script, as a shell does.
        rewrite = None if rest[0].expands else _between(rewrite, words[:at], rest[1:])
        yield from _in_script(rest[0].text, setup, rewrite, depth)
        return
    rewrite = _between(rewrite, words[:at])
    if launcher.claims and "--" not in own:
        ended = texts[at + 1 : at + 2] == ["--"]
        is_mixed = not ended and any(
            re.fullmatch(launcher.claims, each) for each in texts[at + 1 :]
        )
        rest = [*rest[:1], *rest[2:]] if ended else rest
        rewrite = None if is_mixed else _between(rewrite, [Word.literal("--")])
    yield from _in_words(rest, setup, rewrite, depth)


def _own_options(launcher: _Launcher, words: Sequence[Word]) -> list[Sequence[Word]]:
    """The launcher's own words, with each option and its values together."""
    texts = [word.text for word in words]
    dashes = texts.index("--") if launcher.needs_dashes and "--" in texts else 0
    options: list[Sequence[Word]] = []
    at, operands = 0, launcher.operands
    while at < len(texts):
        if not (at < dashes or texts[at].startswith("-") or texts[at] in launcher.verbs):
            if not operands:
                break
            operands -= 1
        options.append(words[at : at + 1 + launcher.values_of(texts[at])])
        at += len(options[-1])
    return options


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
