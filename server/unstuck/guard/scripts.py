"""The scripts that a call runs from files, and whether this run has changed them."""

import posixpath
import re
from functools import cached_property

from unstuck.guard.call import Call
from unstuck.guard.path_names import DEPENDENCY_FOLDERS
from unstuck.guard.shell.expansion import is_known

_INSTALLED = re.compile(rf"/(?:{'|'.join(map(re.escape, DEPENDENCY_FOLDERS))})/|/bin/activate$")


class ProjectFile:
    """A file as a call would find it. The disk is asked only for what is used."""

    def __init__(self, call: Call, path: str) -> None:
        paths = call.shell.paths
        self._disk, self._real = paths.place.disk, paths.real(path, call.cwd)
        self._written = call.content_of(path)
        is_near = paths.in_project(path, call.cwd) or paths.is_temporary(self._real)
        self._is_on_disk = (
            is_near
            and not (call.is_elsewhere or _INSTALLED.search(self._real))
            and not paths.against_reading(path, call.cwd)
            and paths.place.exists(self._real)
        )
        self.exists = self._is_on_disk or self._written is not None
        self.name = self._real.removeprefix(posixpath.join(paths.place.project, ""))

    @cached_property
    def text(self) -> str:
        """Empty if the file can't be read."""
        if self._written is not None and is_known(self._written):
            return self._written
        return (self._disk.text(self._real) or "") if self._is_on_disk else ""

    @cached_property
    def is_changed(self) -> bool:
        """A file that was only touched, as by `chmod`, is not."""
        was_written = self._written is not None or self._is_changed_on_disk
        return was_written and self.text != self.text_at_start

    @cached_property
    def text_at_start(self) -> str:
        """Empty if the file is new, or if no checkpoint has it."""
        if self._is_changed_on_disk:
            return self._disk.text_at_start(self._real) or ""
        return (self._disk.text(self._real) or "") if self._is_on_disk else ""

    @cached_property
    def _is_changed_on_disk(self) -> bool:
        return self._is_on_disk and bool(self._disk.is_changed(self._real))
