"""What a shell remembers from one command to the next."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from string import digits

from attrs import define

from unstuck.guard.shell.expansion import LIST_SEPARATOR, MAYBE_EMPTY, UNKNOWN, is_known, markers_in

MAX_FOLDERS = 6


@define
class Scope:
    cwds: tuple[str, ...]
    """Every folder that the shell may be in, since a `cd` may have been skipped."""
    variables: dict[str, str]
    previous: tuple[str, ...] = (UNKNOWN,)
    moved_to: tuple[str, ...] = ()
    """Where the current command changes folder to, from each of `cwds`."""

    def copy(self) -> Scope:
        return Scope(self.cwds, dict(self.variables), self.previous, self.moved_to)

    def restore(self, earlier: Scope) -> None:
        self.cwds, self.variables, self.previous = earlier.cwds, earlier.variables, earlier.previous

    def merge(self, *others: Scope) -> None:
        """Keeps only what is true whichever way the script went."""
        for other in others:
            self.cwds = _folders(self.cwds + other.cwds)
            for name in self.variables.keys() | other.variables.keys():
                ours, theirs = self.variables.get(name), other.variables.get(name)
                if MAYBE_EMPTY in (ours, theirs):
                    self.variables[name] = MAYBE_EMPTY
                elif ours != theirs:
                    self.variables[name] = UNKNOWN + markers_in(f"{ours}{theirs}")

    def finish_moving(self) -> None:
        if self.moved_to:
            self.previous, self.cwds = self.cwds, _folders(map(_tidy, self.moved_to))
            self.moved_to = ()

    def forget(self, names: Iterable[str], earlier: Mapping[str, str]) -> None:
        """Gives these variables their earlier values, or unsets them."""
        for name in names:
            self.variables.pop(name, None)
            if name in earlier:
                self.variables[name] = earlier[name]

    def set_arguments(self, words: Sequence[str]) -> None:
        """Sets `$0`, `$1` and so on. The rest are unset, unless a word may stand for several."""
        is_whole = bool(words) and all(map(is_known, words))
        self.forget(digits, {} if is_whole else dict.fromkeys(digits, UNKNOWN))
        every = LIST_SEPARATOR.join(words[1:]) if words else UNKNOWN
        self.variables |= dict(zip(digits, words, strict=False)) | {"@": every, "*": every}

    def shift(self, count: int) -> None:
        """The arguments left are not known, since a loop may shift any number of times."""
        is_counted = count < len(digits) and digits[-1] not in self.variables
        left = [it for it in digits[1:] if not is_counted or f"{int(it) + count}" in self.variables]
        self.forget(digits[1:] + "@*", dict.fromkeys((*left, "@", "*"), UNKNOWN))

    @contextmanager
    def in_function(self, args: Sequence[str]) -> Iterator[None]:
        """A function has arguments of its own, and its caller's `$0`."""
        outer = dict(self.variables)
        self.set_arguments((outer.get("0", UNKNOWN), *args))
        yield
        self.forget(digits + "@*", outer)


def _tidy(folder: str) -> str:
    return posixpath.normpath(folder) if folder.startswith("/") else UNKNOWN


def _folders(folders: Iterable[str]) -> tuple[str, ...]:
    distinct = tuple(dict.fromkeys(folders))
    return distinct if len(distinct) <= MAX_FOLDERS else (UNKNOWN,)
