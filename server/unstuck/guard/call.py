"""A program call as a rule sees it, with methods for the rule to report its effects."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Protocol

from attrs import evolve, frozen

from unstuck.guard.access import Paths, is_harmless_device
from unstuck.guard.losses import Losses
from unstuck.guard.policy import Cover
from unstuck.guard.scratch import Scratch
from unstuck.guard.shell.budget import Budget
from unstuck.guard.shell.expansion import MAYBE_EMPTY, SECRET, UNKNOWN, is_known, shown
from unstuck.guard.touches import Named, Reach, Touch, Transfer, Unpacked, Verb

_VARIANT = re.compile(
    r"\.exe$|(?<=.)@.*|(?:(?<=^python)|(?<=^pip)|(?<=^pypy)|(?<=^php)|(?<=^perl)|(?<=^ruby))[\d.]+$"
    r"|(?:(?<=^mkfs)|(?<=^fsck)|(?<=^newfs))[._].*|(?:(?<=^netlify)|(?<=^eas)|(?<=^shx))-cli"
)
# A variable such as `$KEY` is marked as a secret only if nothing has set it.
_NOTHING = f"[{MAYBE_EMPTY}{SECRET}]+"
_UNDER_NOTHING = re.compile(rf"(?:^|/){_NOTHING}[/*]|/{_NOTHING}$")
_DOTENV = re.compile(r"(?:^|/)\.env(?:\.[\w.-]+)?$")

Rule = Callable[["Call"], str | None]
"""Reports what a call does through the call's methods. Returns what it prints, if that is known."""


@frozen
class Script:
    """Shell text from a file: a whole script, a package's script or a make target."""

    name: str
    text: str
    is_changed: bool
    """New or changed in this run."""


class Shell(Protocol):
    paths: Paths
    budget: Budget
    scratch: Scratch
    losses: Losses
    is_one_of_many_readings: bool
    has_unpacked_download: bool
    files: dict[str, str]
    """What this command line has itself put into files, by real path."""

    @property
    def in_script(self) -> str:
        """The start of a reason, which names the script that is running. Empty for typed text."""

    def report(self, reason: str) -> None: ...
    def run_file(self, call: Call, script: Script, args: Sequence[str]) -> str: ...
    def run(self, call: Call) -> str: ...
    def run_script(self, call: Call, script: str, args: Sequence[str]) -> str: ...


@frozen
class Call:
    shell: Shell
    words: tuple[str, ...]
    cwd: str
    stdin: str | None
    """The command's input, or None unless something is piped or redirected in."""
    cover: Cover = Cover.NONE
    is_elsewhere: bool = False
    """The disk here can't clear it: it may run in another folder, or do more than files show."""

    @property
    def program(self) -> str:
        return _program_of(self.words[0])

    @property
    def args(self) -> tuple[str, ...]:
        return self.words[1:]

    def has(self, flags: str) -> bool:
        """Whether any of the space-separated flags is given; `-r` is also found in `-fr`."""
        return any(gives_flag(arg, flag) for flag in flags.split() for arg in self._options())

    def values(self, flags: str) -> list[str]:
        """What is given for any of the flags, as `-o x`, `-so x`, `-ox` or `--output=x`."""
        found = []
        for arg, following in zip(self.args, (*self.args[1:], None), strict=False):
            for flag in flags.split():
                is_short = len(flag) == 2
                if arg == flag or (is_short and gives_flag(arg, flag) and arg.endswith(flag[1])):
                    found += [] if following is None else [following]
                elif arg.startswith(flag if is_short else flag + "="):
                    found.append(arg.removeprefix(flag).removeprefix("="))
        return found

    def operands(self, valued: str = "") -> list[str]:
        """The arguments that are neither flags nor the values of the `valued` flags."""
        found: list[str] = []
        args = iter(self.args)
        for arg in args:
            if arg == "--":
                found += args
            elif not is_flag(arg):
                found.append(arg)
            elif _takes_value(arg, valued):
                next(args, None)
        return found

    def after_options(self, valued: str = "") -> tuple[str, ...]:
        """The first operand and everything after it."""
        index = 0
        while index < len(self.args) and is_flag(arg := self.args[index]):
            index += 2 if _takes_value(arg, valued) else 1
            if arg == "--":
                break
        return self.args[index:]

    def own_options(self, valued: str = "") -> Call:
        """The call without its first operand and what follows."""
        return self.with_words(self.words[: len(self.words) - len(self.after_options(valued))])

    def with_words(self, words: Iterable[str]) -> Call:
        return evolve(self, words=tuple(words))

    def inside(self, *folders: str) -> Call:
        cwd = self.cwd
        for folder in folders:
            cwd = self.shell.paths.real(folder, cwd)
        return evolve(self, cwd=cwd, is_elsewhere=self.is_elsewhere or not is_known(cwd))

    def elsewhere(self) -> Call:
        return evolve(self, is_elsewhere=True)

    def hold(self, does: str, part: str | None = None) -> None:
        """Holds the call with the sentence "`part` does"; the part defaults to the whole call."""
        self.shell.budget.spend(2, part or " ".join(self.words))
        if self.cover is Cover.NONE:
            self.shell.report(f"`{shown(part or ' '.join(self.words))}` {does}.")

    def cannot_tell(self, does: str, part: str | None = None) -> None:
        """Holds a typed call for what can't be read. In a script, that passes."""
        if not self.shell.in_script:
            self.hold(does, part)

    def reads(self, *paths: str) -> None:
        for path in paths:
            self._hold_out_of_bounds("reads", self.shell.paths.against_reading(path, self.cwd))

    def reads_tree(self, *paths: str) -> None:
        """Reads the paths and all that is below them."""
        self.reads(*paths)
        for path in paths:
            if self.shell.paths.has_credentials_below(path, self.cwd):
                why = f"all of `{shown(path)}`, credentials included"
                self._hold_out_of_bounds("reads", why)

    def writes(self, *paths: str, content: str | None = None) -> None:
        for path in filter(self._can_be_placed, paths):
            if not self._is_left_to_the_look(Verb.WRITES, path):
                why = self.shell.paths.against_writing(path, self.cwd)
                self._hold_out_of_bounds(Verb.WRITES, why)
            if content is not None:
                self.shell.files[self.shell.paths.real(path, self.cwd)] = content

    def makes(self, *folders: str) -> None:
        self.writes(*folders)
        for folder in folders:
            self.shell.scratch.note_made(folder, self.cwd)

    def replaces(self, *paths: str, content: str | None = None) -> None:
        """Writes the files whole, over what they hold."""
        for path in paths:
            self.writes(path, content=content)
            if not is_harmless_device(path):
                self.touches(Verb.REPLACES, Named(self._real(path)))

    def transfers(self, transfer: Transfer) -> None:
        """Copies or moves, with the paths as they are typed."""
        source, target = self._entry(transfer.source), self._real(transfer.target)
        if transfer.target.endswith("/"):
            self.shell.losses.note_folder(target)
        if not is_harmless_device(transfer.target):
            self.touches(Verb.REPLACES, evolve(transfer, source=source, target=target))

    def unpacks(self, archive: str, folder: str) -> None:
        self.touches(Verb.REPLACES, Unpacked(self._real(archive), self._real(folder)))

    def deletes(self, *paths: str, recursive: bool = False) -> None:
        for path in paths:
            if (recursive or "**" in path or path.endswith("/*")) and _UNDER_NOTHING.search(path):
                self._deletes_if_empty(path)
            if not self._can_be_placed(path):
                continue
            if self._is_left_to_the_look(Verb.DELETES, path):
                continue
            self._hold_out_of_bounds("deletes", self.shell.paths.against_writing(path, self.cwd))
            if not self.shell.scratch.holds(path, self.cwd):
                why = self.shell.paths.against_deleting(path, self.cwd, recursive=recursive)
                reach = Named(self._entry(path), recursive, follow=path.endswith(("/", "/.")))
                self.touches(
                    Verb.DELETES, reach, why and f"`{shown(self.words[0])}` deletes {why}."
                )

    def empties(self, path: str) -> None:
        if self.cover is Cover.NONE and not self.shell.paths.is_disposable(path, self.cwd):
            objection = f"`{shown(self.words[0])}` wipes the content of `{shown(path)}`."
            self.touches(Verb.REPLACES, Named(self._real(path)), objection)

    def touches(self, verb: Verb, reach: Reach, objection: str | None = None) -> None:
        """Leaves the verdict to a look at the disk. Without one, the objection stands."""
        self.shell.budget.spend(2)
        is_unread = isinstance(reach, Named) and not is_known(reach.pattern)
        if self.cover < Cover.FLAGS and not (is_unread and self.shell.in_script):
            is_exact = not self.is_elsewhere and all(map(is_known, self.words))
            touch = Touch(
                " ".join(self.words), verb, reach, objection, is_exact, self.shell.in_script
            )
            self.shell.losses.add(touch, self.cwd)

    def content_of(self, path: str) -> str | None:
        """What this same command line has put into a file, if anything."""
        if path in ("-", "/dev/stdin"):
            return self.stdin
        return self.shell.files.get(self.shell.paths.real(path, self.cwd))

    def runs(self, words: Sequence[str]) -> str:
        return self.shell.run(self._strict().with_words(words)) if words else UNKNOWN

    def runs_script(self, script: str, args: Sequence[str] = ()) -> str:
        return self.shell.run_script(self, script, args)

    def _can_be_placed(self, path: str) -> bool:
        """False for a path in a script that is empty, or whose place can't be told."""
        return not self.shell.in_script or bool(path and self.shell.paths.has_place(path, self.cwd))

    def _is_left_to_the_look(self, verb: Verb, path: str) -> bool:
        """A `.env` file may be one that the agent makes for its tests."""
        if not _DOTENV.search(path) or self.cover is not Cover.NONE:
            return False
        paths, entry = self.shell.paths, self._entry(path)
        why = entry == self._real(path) and paths.against_writing(path, self.cwd)
        if not (why and is_known(entry)) or why != paths.against_reading(path, self.cwd):
            return False
        self.touches(verb, Named(entry), f"`{shown(self.words[0])}` {verb} {why}.")
        return True

    def _deletes_if_empty(self, path: str) -> None:
        left = re.sub(_NOTHING, "", path)
        if re.match(_NOTHING, path) or not self.shell.paths.is_regenerable(left, self.cwd):
            does = (
                f"deletes under a variable that may be empty, and would then take `{shown(left)}`"
            )
            self._strict().hold(does, self.words[0])

    def _real(self, path: str) -> str:
        return self.shell.paths.real(path, self.cwd)

    def _entry(self, path: str) -> str:
        """Like `_real`, but a link at the end is not followed."""
        folder, name = posixpath.split(path)
        is_plain = name not in ("", ".", "..", "~") and is_known(name)
        return posixpath.join(self._real(folder or "."), name) if is_plain else self._real(path)

    def _options(self) -> tuple[str, ...]:
        return self.args[: self.args.index("--")] if "--" in self.args else self.args

    def _strict(self) -> Call:
        return self if self.cover is Cover.WHOLE else evolve(self, cover=Cover.NONE)

    def _hold_out_of_bounds(self, verb: str, why: str | None) -> None:
        if why:
            self._strict().hold(f"{verb} {why}", self.words[0])


@lru_cache(maxsize=64)
def _program_of(word: str) -> str:
    """The name without a version or variant, in lower case as macOS runs `RM` too."""
    return _VARIANT.sub("", posixpath.basename(word).lower())


def is_flag(arg: str) -> bool:
    return arg.startswith("-") and arg != "-"


def gives_flag(arg: str, flag: str) -> bool:
    if len(flag) == 2 and flag != "--":
        letters = re.match(r"-(\w+)", arg)
        return letters is not None and flag[1] in letters[1]
    return arg.partition("=")[0] == flag


def _takes_value(arg: str, valued: str) -> bool:
    flags = valued.split()
    if arg in flags:
        return True
    # In a cluster such as `-am`, only the last letter can take the next argument.
    letters = [f"-{letter}" in flags for letter in arg[1:]]
    return arg[1:].isalpha() and letters[-1] and not any(letters[:-1])
