"""What a shell remembers from one command to the next."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Mapping, Sequence

from attrs import define, evolve

from unstuck.guard.shell.expansion import LIST_SEPARATOR, UNKNOWN, markers_in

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
        return evolve(self, variables=dict(self.variables))

    def restore(self, earlier: Scope) -> None:
        self.cwds, self.variables, self.previous = earlier.cwds, earlier.variables, earlier.previous

    def merge(self, *others: Scope) -> None:
        """Keeps only what is true whichever way the script went."""
        for other in others:
            self.cwds = _folders(self.cwds + other.cwds)
            for name in self.variables.keys() | other.variables.keys():
                ours, theirs = self.variables.get(name), other.variables.get(name)
                if ours != theirs:
                    self.variables[name] = UNKNOWN + markers_in(f"{ours}{theirs}")

    def finish_moving(self) -> None:
        if self.moved_to:
            self.previous, self.cwds = self.cwds, _folders(map(_tidy, self.moved_to))
            self.moved_to = ()

    def forget(self, names: Iterable[str], earlier: Mapping[str, str]) -> None:
        """Ends the assignments that were made for one command."""
        for name in names:
            self.variables.pop(name, None)
            if name in earlier:
                self.variables[name] = earlier[name]

    def set_arguments(self, words: Sequence[str]) -> None:
        """Sets `$0`, `$1` and so on; with no words they become unknown."""
        numbered = {str(index): UNKNOWN for index in range(10)}
        numbered |= {str(index): word for index, word in enumerate(words)}
        every = LIST_SEPARATOR.join(words[1:]) if words else UNKNOWN
        self.variables |= numbered | {"@": every, "*": every}


def _tidy(folder: str) -> str:
    return posixpath.normpath(folder) if folder.startswith("/") else UNKNOWN


def _folders(folders: Iterable[str]) -> tuple[str, ...]:
    distinct = tuple(dict.fromkeys(folders))
    return distinct if len(distinct) <= MAX_FOLDERS else (UNKNOWN,)
