"""The disk as the guard sees it in a child process, with an agent's checkpoints if it has any."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import filterfalse, islice
from pathlib import Path

from attrs import evolve, frozen

from unstuck import limits
from unstuck.errors import UnstuckError
from unstuck.guard import Place
from unstuck.guard.access import Paths
from unstuck.guard.disk import Disk, FileFacts, Origin, TooManyFilesError, as_regex
from unstuck.guard.shell.budget import Budget
from unstuck.guard.shell.expansion import has_wildcard
from unstuck.parsing.regular_files import open_regular
from unstuck.process.birth import birth_ms
from unstuck.project.authors import Period, WorkTimes
from unstuck.project.git import Git
from unstuck.project.ignored import is_regenerated, is_throwaway
from unstuck.project.provenance import Custody, Provenance, would_save
from unstuck.settings import Settings

_SPENT_IN_TEMP = (".log", ".out", ".pid", ".tmp")
"""Agents use the same names for these run after run."""
_SQLITE = b"SQLite format 3\0"


@frozen
class AgentRun:
    """Times are in epoch milliseconds."""

    started_at: float
    custody: Custody | None
    waits: Sequence[Period]
    """When the agent waited at a prompt, so that what changed meanwhile is not its work."""
    tool_runs: Sequence[Period] = ()
    """When its screen showed a tool at work, or a prompt just answered."""


class RealDisk(Disk):
    def __init__(
        self, place: Place, env: Mapping[str, str], settings: Settings, run: AgentRun | None = None
    ) -> None:
        self._place, self._env, self._settings, self._run = place, env, settings, run
        self._root = Path(run.custody.recorder.blank.root if run and run.custody else place.project)
        self._opened = ExitStack()
        self._entries = 0
        self._times = WorkTimes((), (), ())
        if run and run.custody:
            self._times = WorkTimes(run.custody.calls, run.waits, run.tool_runs)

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
        # Slow to import, and seldom needed.
        import tarfile
        import zipfile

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
        if not paths:
            return set()
        folder = os.path.commonpath([Path(path).parent for path in paths])
        names = (f":(literal){os.path.relpath(path, folder)}" for path in paths)
        entries = (self.git(folder, "ls-files", "-zvcm", "--", *names) or "").split("\0")
        # A file that git is told to overlook has another tag than H, and a changed one a second.
        listed = {tag: {it[2:] for it in entries if it[:1] == tag} for tag in "HC"}
        clean = (f"{folder}/{name}" for name in listed["H"] - listed["C"])
        return {path for path in clean if not _is_database(path)}

    def save(self) -> bool:
        return self._provenance is not None

    def standings(self, paths: Sequence[str]) -> dict[str, FileFacts]:
        provenance, found = self._provenance, {}
        is_temporary = Paths(self._place, Budget()).is_temporary
        unsaved = [path for path in paths if not (provenance and self._relative(path))]
        committed = self.committed(list(filterfalse(is_temporary, unsaved)))
        for path in paths:
            if (status := _status(path)) is None:
                facts = FileFacts()
            elif provenance and self._relative(path) and not path.endswith("/"):
                facts = self._by_checkpoints(path, status, provenance)
            elif path.endswith("/") or is_temporary(path):
                facts = self._by_times(path, status)
            else:
                facts = self._by_git(path, is_committed=path in committed)
            is_void = status and not (stat.S_ISREG(status.st_mode) and status.st_size)
            is_built_program = facts.is_output and os.access(path, os.X_OK)
            needs_none = is_void or is_built_program or is_regenerated(self._relative(path) or "")
            saved = facts.saved or bool(needs_none)
            found[path] = evolve(facts, saved=saved, is_database=_is_database(path))
        return found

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

    def _by_checkpoints(self, path: str, status: os.stat_result, source: Provenance) -> FileFacts:
        facts, born = source.of(path), birth_ms(Path(path), status) or 0
        moments = (status.st_ctime * 1000, *[born] * (born >= source.started_at))
        was_idle = any(self._times.was_idle(each, path) for each in moments)
        is_anyones = was_idle and facts.origin is not Origin.PERSON
        origin = Origin.UNKNOWN if is_anyones else facts.origin
        return evolve(facts, origin=origin, saved=facts.saved or facts.in_git)

    def _by_times(self, path: str, status: os.stat_result) -> FileFacts:
        """An empty folder or a temporary file. No checkpoint has it, and the agent's needs none."""
        born, provenance = birth_ms(Path(path), status) or status.st_mtime * 1000, self._provenance
        if provenance is None:
            return FileFacts(Origin.UNKNOWN, self.is_changed(path) or path.endswith(_SPENT_IN_TEMP))
        is_own = provenance.is_in_a_turn(born) and not self._times.was_idle(born, path)
        # A person may have added to it between two turns.
        is_own &= path.endswith((*_SPENT_IN_TEMP, "/")) or provenance.is_in_a_turn(
            status.st_ctime * 1000
        )
        if is_own and status.st_uid == os.getuid() and not self._is_shared(path, provenance):
            return FileFacts(Origin.MADE, saved=True)
        return FileFacts(Origin.UNKNOWN, path.endswith(_SPENT_IN_TEMP))

    def _is_shared(self, path: str, provenance: Provenance) -> bool:
        """Only the times of calls tell whose a temporary file is while two agents work."""
        return bool((self._relative(path) or not provenance.calls) and provenance.shared)

    def _by_git(self, path: str, *, is_committed: bool) -> FileFacts:
        name, is_changed = self._relative(path), self.is_changed(path)
        if name is None or self._settings.checkpoints is False:
            # Else an agent with no checkpoints could not write any file twice.
            saved = is_changed
        else:
            # Between turns the next one's checkpoint counts. In a turn, saving has just failed.
            is_in_turn = self._run and self._run.custody
            saved = not is_in_turn and would_save(self._root, name, self._settings)
        origin = Origin.UNKNOWN if is_changed else Origin.PERSON
        return FileFacts(origin, saved or is_committed, is_committed)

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
