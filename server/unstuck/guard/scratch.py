"""The folders that a command line makes in the temporary folder, which it may delete again."""

import posixpath

from unstuck.guard.access import Paths
from unstuck.guard.shell.expansion import has_wildcard, is_known


class Scratch:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._made: set[str] = set()

    def note_made(self, path: str, cwd: str) -> None:
        """Record a new folder, and its parents up to the first that exists already."""
        paths, real = self._paths, self._paths.real(path, cwd)
        if not is_known(real) or has_wildcard(real):
            return
        while paths.is_temporary(posixpath.dirname(real)) and not paths.place.exists(real):
            self._made.add(real)
            real = posixpath.dirname(real)

    def note_moved(self, source: str, cwd: str) -> None:
        """A file moved in from elsewhere may be the only copy, so forget all scratch folders."""
        if not self.holds(source, cwd):
            self._made.clear()

    def holds(self, path: str, cwd: str) -> bool:
        paths, real = self._paths, self._paths.real(path, cwd)
        # A wildcard before a slash may lead through a link.
        if not is_known(real) or has_wildcard(posixpath.dirname(paths.absolute(path, cwd))):
            return False
        if (from_start := paths.real(path, paths.place.cwd)) != real:
            # A `cd` may fail, and the path would then name something where the line starts.
            return real in self._made and not paths.place.exists(from_start)
        return any(f"{real}/".startswith(f"{folder}/") for folder in self._made)
