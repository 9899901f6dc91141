"""The disk as the guard sees it in a child process, with an agent's checkpoints if it has any."""

from __future__ import annotations

import os
import re
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from attrs import frozen

from unstuck import limits
from unstuck.errors import UnstuckError
from unstuck.guard.disk import Disk, Standing, TooManyFilesError, Whose, as_regex
from unstuck.guard.shell.expansion import has_wildcard
from unstuck.parsing.regular_files import open_regular
from unstuck.process.birth import birth_ms
from unstuck.project.authors import WorkTimes
from unstuck.project.git import Git
from unstuck.project.ignored import is_regenerated, is_throwaway
from unstuck.project.provenance import Custody, Origin, Provenance, would_save
from unstuck.settings import Settings

_WHOSE = {
    Origin.MADE: Whose.AGENT,
    Origin.CHANGED: Whose.CHANGED,
    Origin.PERSON: Whose.PERSON,
    Origin.UNKNOWN: Whose.UNKNOWN,
}
_SPENT_IN_TEMP = (".log", ".out", ".pid", ".tmp")
"""Agents use the same names for these run after run."""
_SQLITE = b"SQLite format 3\0"


@frozen
class AgentRun:
    """Times are in epoch milliseconds."""

    started_at: float
    custody: Custody | None
    waits: Sequence[tuple[float, float]]
    """When the agent waited at a prompt, so that what changed meanwhile is not its work."""


class RealDisk(Disk):
    def __init__(
        self, root: str, env: Mapping[str, str], settings: Settings, run: AgentRun | None = None
    ) -> None:
        self._root, self._env, self._settings, self._run = Path(root), env, settings, run
        self._opened = ExitStack()
        self._entries = 0
        self._times = WorkTimes(
            run.custody.calls if run and run.custody else (), run.waits if run else ()
        )

    def show_to(self, check: Callable[[Disk], str | None]) -> str | None:
        with self._opened:
            return check(self)

    def can_be_seen(self) -> bool:
        return True

    def matches(self, pattern: str, *, follow: bool) -> list[str]:
        first, *parts = re.split(r"/(?=[^/]*[*?])", pattern, maxsplit=1)
        found = []
        for path in self._expand(first, parts[0].split("/") if parts else []):
            folder, name = os.path.split(path or "/")
            real = os.path.realpath(path) if follow else str(Path(os.path.realpath(folder), name))
            if status := _status(real):
                found.append(real + "/" * stat.S_ISDIR(status.st_mode))
        return _within_bounds(iter(dict.fromkeys(found)))

    def below(self, folder: str) -> list[str]:
        return _within_bounds(self._leaves(folder.rstrip("/")))

    def members(self, archive: str) -> list[str]:
        with suppress(OSError, tarfile.TarError, zipfile.BadZipFile, EOFError):
            with open(archive, "rb", opener=open_regular) as file:
                if zipfile.is_zipfile(file):
                    names = zipfile.ZipFile(file).namelist()
                else:
                    file.seek(0)
                    names = tarfile.TarFile.open(fileobj=file).getnames()
            return [os.path.normpath(name).lstrip("/") for name in names[: limits.LOOK_ENTRIES]]
        return []

    def committed(self, paths: Sequence[str]) -> set[str]:
        names = [name for path in paths if (name := self._relative(path))]
        asked = ("--", *(f":(literal){name}" for name in names))
        listing = self.git(str(self._root), "ls-files", "-zvcm", *asked) if names else None
        entries = (listing or "").split("\0")
        # A file that git is told to overlook has another tag than H, and a changed one has two.
        clean = {it[2:] for it in entries if it[:1] == "H"} - {
            it[2:] for it in entries if it[:1] == "C"
        }
        return {path for name in clean if not _is_database(path := f"{self._root}/{name}")}

    def save(self) -> bool:
        return self._provenance is not None

    def standings(self, paths: Sequence[str]) -> dict[str, Standing]:
        provenance = self._provenance
        committed = set() if provenance else self.committed(paths)
        return {path: self._standing(path, provenance, committed) for path in paths}

    def git(self, folder: str, *words: str) -> str | None:
        git = Git(Path(folder), self._env, ("-c", "core.fsmonitor="), {"GIT_NO_LAZY_FETCH": "1"})
        return git.ask(*words)

    def text(self, path: str) -> str | None:
        with suppress(OSError), open(path, "rb", opener=open_regular) as file:
            return _as_text(file.read(limits.USER_FILE_BYTES + 1))
        return None

    def is_changed(self, path: str) -> bool:
        status = _status(path)
        return bool(self._run and status and status.st_ctime * 1000 >= self._run.started_at)

    def text_at_start(self, path: str) -> str | None:
        data = self._provenance.text_at_start(path) if self._provenance else None
        return None if data is None else _as_text(data)

    @cached_property
    def _provenance(self) -> Provenance | None:
        """Asking for it makes a checkpoint."""
        with suppress(UnstuckError):
            if self._run and self._run.custody:
                return self._opened.enter_context(self._run.custody.opened())
        return None

    def _standing(self, path: str, provenance: Provenance | None, committed: set[str]) -> Standing:
        if (status := _status(path)) is None:
            return Standing(Whose.UNKNOWN, saved=False)
        name, is_database = self._relative(path), _is_database(path)
        is_void = not (stat.S_ISREG(status.st_mode) and status.st_size)
        if name is None or path.endswith("/"):
            is_own = bool(provenance and self._is_own_outside(path, status, provenance))
            # No checkpoint has the temporary folder, so what the run wrote there needs none.
            is_spent = is_own or (self.is_changed(path) and not (provenance and provenance.calls))
            is_spent |= path.endswith(_SPENT_IN_TEMP)
            whose = Whose.AGENT if is_own else Whose.UNKNOWN
            return Standing(whose, is_void or is_spent, is_database=is_database)
        needs_none = is_void or is_regenerated(name)
        if provenance is None:
            saved = needs_none or path in committed or self._counts_as_saved(name)
            whose = Whose.UNKNOWN if self.is_changed(path) else Whose.PERSON
            return Standing(whose, saved, path in committed, is_database=is_database)
        facts = provenance.of(path)
        is_anyones = facts.origin is not Origin.PERSON and self._is_anyones(path, status)
        whose = Whose.UNKNOWN if is_anyones else _WHOSE[facts.origin]
        saved = needs_none or facts.saved or facts.in_git
        return Standing(whose, saved, facts.in_git, facts.was_in_git, is_database)

    def _counts_as_saved(self, name: str) -> bool:
        """With no turn under way, one would begin with a checkpoint."""
        if self._run and self._run.custody:
            return False
        if self._settings.checkpoints is False:
            # Else the agent could not write any file twice.
            return self.is_changed(f"{self._root}/{name}")
        return would_save(self._root, name, self._settings)

    def _is_own_outside(self, path: str, status: os.stat_result, provenance: Provenance) -> bool:
        """For what no checkpoint shows: an empty folder, or a file outside the project."""
        born = birth_ms(Path(path), status) or status.st_mtime * 1000
        if status.st_uid != os.getuid() or (self._relative(path) and provenance.shared):
            return False
        return self._times.is_in_a_call(born)

    def _is_anyones(self, path: str, status: os.stat_result) -> bool:
        """Whether the file was made or last changed while the agent was doing nothing."""
        moments = (birth_ms(Path(path), status) or 0, status.st_ctime * 1000)
        return any(self._times.is_idle(each, path) for each in moments)

    def _expand(self, path: str, parts: Sequence[str]) -> Iterator[str]:
        """Below `**`, names fit as they may for `find`: with a leading dot, and in any case."""
        if not parts:
            yield path
        elif parts[0] == "**":
            fits = re.compile(as_regex("/".join(parts)), re.IGNORECASE | re.DOTALL).fullmatch
            names = (f"{path}/{each}" for each in self._descendants(path) if fits(each))
            yield from (path,) * bool(fits(Path(path).name))
            yield from names
        elif not has_wildcard(parts[0]):
            yield from self._expand(f"{path}/{parts[0]}", parts[1:])
        else:
            fits = re.compile(as_regex(parts[0]), re.DOTALL).fullmatch
            for entry in self._listing(path):
                if fits(entry.name) and (parts[0][0] == "." or entry.name[0] != "."):
                    yield from self._expand(entry.path, parts[1:])

    def _descendants(self, folder: str) -> Iterator[str]:
        """Relative paths. A cache is named but not entered."""
        for entry in self._listing(folder):
            yield entry.name
            if entry.is_dir(follow_symlinks=False) and not is_throwaway(entry.name):
                yield from (f"{entry.name}/{each}" for each in self._descendants(entry.path))

    def _leaves(self, folder: str) -> Iterator[str]:
        if not (entries := self._listing(folder)):
            yield f"{folder}/"
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield entry.path
            elif not is_throwaway(entry.name):
                yield from self._leaves(entry.path)

    def _listing(self, folder: str) -> list[os.DirEntry[str]]:
        """Empty for a folder that can't be read, in which a command finds nothing either."""
        entries = []
        with suppress(OSError), os.scandir(folder or "/") as listing:
            entries = list(islice(listing, limits.LOOK_ENTRIES + 1))
        self._entries += len(entries)
        if self._entries > limits.LOOK_ENTRIES:
            raise TooManyFilesError(f"It searches more than {limits.LOOK_ENTRIES:,} names")
        return entries

    def _relative(self, path: str) -> str | None:
        return path.removeprefix(top) if path.startswith(top := f"{self._root}/") else None


def _within_bounds(paths: Iterator[str]) -> list[str]:
    if len(found := list(islice(paths, limits.LOOK_FILES + 1))) > limits.LOOK_FILES:
        raise TooManyFilesError(f"It touches more than {limits.LOOK_FILES:,} files")
    return found


def _status(path: str) -> os.stat_result | None:
    with suppress(OSError):
        return os.lstat(path)
    return None


def _is_database(path: str) -> bool:
    with suppress(OSError), open(path, "rb", buffering=0, opener=open_regular) as file:
        return not Path(path).is_symlink() and file.read(len(_SQLITE)) == _SQLITE
    return False


def _as_text(data: bytes) -> str | None:
    if len(data) > limits.USER_FILE_BYTES or b"\0" in data:
        return None
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
