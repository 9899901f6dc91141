"""Says whose each file is, and whether its content could be had back, for the guard."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path

from attrs import evolve, frozen

from unstuck.errors import Code, UnstuckError
from unstuck.guard.disk import FileFacts, Origin
from unstuck.guard.path_names import OUTPUT_IF_IGNORED
from unstuck.process.birth import birth_ms
from unstuck.project import inventory, pruning
from unstuck.project.arrivals import FILE_CLOCK_MS
from unstuck.project.authors import CallTime, by_another_hand
from unstuck.project.changes import blobs, reason_for, saved_blobs
from unstuck.project.git import split
from unstuck.project.ignored import is_regenerated
from unstuck.project.neighbours import at_work_during, present_in
from unstuck.project.recording import ENDED_LATE, Recorder, open_turns
from unstuck.project.vault import EMPTY_BLOB, Checkpoint, Vault
from unstuck.settings import Settings
from unstuck.store.checkpoints import Ledger, Span, SpanKind

KEPT_IN_A_TURN = 200


@frozen
class Custody:
    """What a child process needs to ask about an agent's files while its turn runs."""

    recorder: Recorder
    calls: Sequence[CallTime]
    """Those of the run that this server has heard."""

    @contextmanager
    def opened(self) -> Iterator[Provenance]:
        """Makes a checkpoint, which is kept for as long as the turn is."""
        with self.recorder.opened() as (vault, ledger):
            if not any(span.before for span in open_turns(ledger)[-1:]):
                raise UnstuckError(Code.NO_CHECKPOINT, "The turn has no checkpoint")
            now = pruning.save_within(vault, self.recorder.bounds, ledger).checkpoint
            ledger = self.recorder.reread(vault)
            span = open_turns(ledger)[-1]
            last = (span.before, *span.kept)[-1]
            if len(set(vault.objects.line("rev-parse", f"{last}:", f"{now.id}:").split())) > 1:
                kept = (*span.kept, now.id)[-KEPT_IN_A_TURN:]
                vault.ledgers.save(ledger.with_span(evolve(span, kept=kept)))
            yield Provenance(vault, ledger.with_span(evolve(span, after=now.id)), now, self.calls)


def would_save(root: Path, path: str, settings: Settings) -> bool:
    """Going by its name and size alone, for a check with no agent."""
    with suppress(OSError):
        is_small = (root / path).lstat().st_size <= settings.checkpoint_file_mb * 1024 * 1024
        return is_small and settings.checkpoints is not False and not is_regenerated(path)
    return False


class Provenance:
    """Paths are absolute and real."""

    def __init__(
        self, vault: Vault, ledger: Ledger, now: Checkpoint, calls: Sequence[CallTime]
    ) -> None:
        self._vault, self._ledger, self.calls = vault, ledger, calls
        self._spans = [span for span in ledger.spans if span.before and span.after]
        self._load = cache(vault.load)
        self._is_ignored = cache(lambda path: vault.project.ask("check-ignore", "--", path))
        self._start = self._load(str(self._spans[0].before))
        self.started_at = self._start.manifest.saved_at or self._spans[0].started_at
        self._then, self._present = saved_blobs(vault, self._start.id), saved_blobs(vault, now.id)

    def of(self, whole: str) -> FileFacts:
        if (path := self._relative(whole)) is None:
            return FileFacts()
        then, now, indexed = self._then.get(path), self._present.get(path), self._index.get(path)
        origin = Origin.UNKNOWN
        with suppress(OSError):
            origin = self._origin(path, os.lstat(whole))
        was_committed = bool(then) and then == self._first_commit.get(path)
        output = OUTPUT_IF_IGNORED.search(path)
        return FileFacts(
            origin,
            saved=bool(now),
            in_git=bool(now) and now == indexed,
            was_in_git=was_committed or (bool(then) and then == indexed) or self._was_renamed(path),
            was_committed=was_committed,
            is_output=bool(output and self._is_ignored(path[: output.end()])),
        )

    def is_in_a_turn(self, moment: float) -> bool:
        return self._turn_at(moment) is not None

    def text_at_start(self, whole: str) -> bytes | None:
        if (blob := self._then.get(self._relative(whole) or "")) is None:
            return None
        with blobs(self._vault) as read:
            return read(blob)

    @cached_property
    def shared(self) -> str:
        """The other agents that are in the folder, or have worked there during the run."""
        run = evolve(self._spans[0], ended_at=None)
        vault, ledger = self._vault, self._ledger
        return present_in(vault, ledger) or at_work_during(vault, ledger, [run])

    def _origin(self, path: str, status: os.stat_result) -> Origin:
        then, now = self._then.get(path), self._present.get(path)
        born = birth_ms(self._vault.root / path, status)
        is_old = not then and self._is_older_than_run(path)
        is_moved = not then and now != EMPTY_BLOB and now in self._moved
        # `sed -i.bak` makes its backup by renaming the old file.
        original = path.rpartition(".")[0]
        is_backup = not (then or is_moved) and original in self._then and original in self._present
        is_edited = now != self._index.get(path) and self._was_renamed(path)
        if (now and now == then) or is_moved or (is_old and not (is_backup or is_edited)):
            return Origin.PERSON
        if self.shared or path in self._foreign or not self._is_own_time(path, status):
            return Origin.UNKNOWN
        if then or is_edited or path in self._unsaved_then:
            return Origin.CHANGED
        if born and not (is_backup or self._turn_at(born)):
            return Origin.UNKNOWN
        unseen = (
            dict.fromkeys(self._start.manifest.ignored, "ignored") | self._start.manifest.left_out
        )
        if now and not reason_for(path, unseen):
            return Origin.MADE
        return Origin.MADE if born else Origin.UNKNOWN

    def _was_renamed(self, path: str) -> bool:
        """Whether git's index has under this new name what only the agent took from an old one."""
        source = None if path in self._then else self._left.get(self._index.get(path, ""))
        return source is not None and source not in self._foreign

    def _is_older_than_run(self, path: str) -> bool:
        with suppress(OSError):
            status = (whole := self._vault.root / path).lstat()
            born = birth_ms(whole, status) or status.st_mtime * 1000
            return born < self.started_at - FILE_CLOCK_MS
        return False

    def _is_own_time(self, path: str, status: os.stat_result) -> bool:
        """Whether its last change fell in a turn, and in one of the calls if those were heard."""
        if (span := self._turn_at(status.st_ctime * 1000)) is None:
            return False
        return bool(span.ended_at) or not by_another_hand(self._vault.root, [path], self.calls)

    def _turn_at(self, moment: float) -> Span | None:
        """A turn is entered some time after it has begun."""
        for span in self._spans:
            if moment <= (span.ended_at or moment):
                start = self._load(str(span.before)).manifest.saved_at
                return (
                    span if span.kind is SpanKind.TURN and moment >= start - FILE_CLOCK_MS else None
                )
        return None

    @cached_property
    def _foreign(self) -> set[str]:
        """The files that changed between the turns, outside their calls, or past an unseen end."""
        gaps = [(one.after, other.before) for one, other in pairwise(self._spans)]
        gaps += [(span.before, span.after) for span in self._spans if ENDED_LATE in span.notices]
        found = {path for span in self._spans for path in span.by_another_hand}
        if pairs := "".join(f"{after} {before}\n" for before, after in gaps if before != after):
            listing = ("diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-commit-id")
            found.update(split(self._vault.objects.run(*listing, stdin=pairs.encode())))
        return found

    @cached_property
    def _left(self) -> dict[str, str]:
        """The paths that have gone since the start, by their content."""
        return {blob: path for path, blob in self._then.items() if path not in self._present}

    @cached_property
    def _moved(self) -> set[str]:
        """The content that has left its path, and that a new file may be the only copy of."""
        left = set(self._left)
        arrived = (
            it for it, blob in self._present.items() if blob in left and it not in self._then
        )
        return left - {self._present[path] for path in arrived if self._is_older_than_run(path)}

    @cached_property
    def _first_commit(self) -> dict[str, str]:
        head = self._start.manifest.head
        listing = (head and self._vault.project.ask("ls-tree", "-rz", head)) or ""
        rows = (entry.partition("\t") for entry in listing.split("\0")[:-1])
        return {path: summary.split()[2] for summary, _, path in rows}

    @cached_property
    def _unsaved_then(self) -> dict[str, str]:
        return inventory.load(self._vault, self._start.manifest).stamps

    @cached_property
    def _index(self) -> dict[str, str]:
        listing = self._vault.project.ask("ls-files", "-z", "--stage", "--recurse-submodules") or ""
        rows = (entry.partition("\t") for entry in listing.split("\0")[:-1])
        return {path: summary.split()[1] for summary, _, path in rows}

    def _relative(self, whole: str) -> str | None:
        top = f"{self._vault.root}/"
        return whole.removeprefix(top) if whole.startswith(top) else None
