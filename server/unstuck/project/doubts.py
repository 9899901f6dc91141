"""The rule of a plain undo: it takes only what the turns alone made, from nothing that is gone."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from unstuck.parsing.regular_files import open_regular
from unstuck.project.changes import Change, SavedFile, compare, is_log, saved_files
from unstuck.project.inventory import ending_of
from unstuck.project.neighbours import at_work_during
from unstuck.project.recording import ENDED_LATE
from unstuck.project.review import Net
from unstuck.project.sources import Source, lost_sources
from unstuck.project.vault import Checkpoint, Vault
from unstuck.store.checkpoints import Ledger, Span, SpanKind

_ARCHIVE = re.compile(
    rb"\x1f\x8b|PK\x03\x04|BZh|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc|.{257}ustar", re.DOTALL
)
"""How gzip, zip, bzip2, xz, zstd, 7z and tar begin."""


class Doubts:
    """Why each file may hold what is not the turns' own. `steps` is what the undo would do."""

    def __init__(
        self,
        vault: Vault,
        ledger: Ledger,
        now: Checkpoint,
        present: Mapping[str, SavedFile],
        net: Net,
        steps: Mapping[str, Change],
        live: Mapping[str, int],
    ) -> None:
        """`live` are the databases that stay as they are, with their sizes before the turns."""
        self._vault, self._ledger, self._now, self._net = vault, ledger, now, net
        self._steps, self._live = steps, live
        self._taken = {path for path, step in steps.items() if step.before}
        self._left = {path: each for path, each in present.items() if path not in steps}
        self._left |= {
            path: SavedFile(step.after.blob, 0) for path, step in steps.items() if step.after
        }
        kept = {each.blob for each in self._left.values()}
        self._only_copies = {
            path: file
            for path in self._taken
            if (file := present[path]).size and file.blob not in kept
        }

    def about(self, spans: Sequence[Span]) -> dict[str, str]:
        found: dict[str, str] = {}
        written: set[str] = set()
        # Newest first, since a later turn may have moved on what an earlier one wrote.
        for span in reversed(spans):
            if span.kind is SpanKind.TURN and span.before and span.after and self._taken:
                ends = self._vault.load(span.before), self._vault.load(span.after)
                written |= compare(self._vault, *ends).changes.keys()
                found |= self._of_sources(span, written & self._only_copies.keys())
                foreign = f"changed in turn {span.turn}, but not during one of its calls"
                found |= dict.fromkeys(self._taken.intersection(span.by_another_hand), foreign)
                if why := self._of_author(span):
                    found |= dict.fromkeys(written & self._taken, why)
        return found

    def _of_author(self, span: Span) -> str | None:
        if ENDED_LATE in span.notices:
            return f"may have been changed after turn {span.turn}, whose end was not seen"
        if others := at_work_during(self._vault, self._ledger, [span]):
            return f"may be the work of {others}"
        return None

    def _of_sources(self, span: Span, paths: set[str]) -> dict[str, str]:
        if not paths:
            return {}
        assert span.before
        lost = [
            *self._not_brought_back(),
            *lost_sources(self._vault, span, self._now, self._left, self._net.changes),
        ]
        if consumed := next((each for each in lost if each.consumed), None):
            return dict.fromkeys(paths, _made_from(consumed.path))
        if span.brought_in:
            found = dict.fromkeys(paths, f"may hold what was brought in as {span.brought_in[0]}")
            older = "is older than the turn, and may be the only copy"
            return found | dict.fromkeys(paths.intersection(span.brought_in), older)
        return dict(self._copies(span.before, paths, lost))

    def _not_brought_back(self) -> Iterator[Source]:
        """Files that the turns changed, and whose earlier content no step restores."""
        for path, change in self._net.changes.items():
            if is_log(path) and path in self._net.extras:
                continue
            if path in self._live:
                yield Source(path, consumed=False, size=self._live[path])
                continue
            restored = self._left.get(path)
            stays = change.before and not (restored and restored.blob == change.before.blob)
            if stays or (path in self._net.interleaved and path not in self._steps):
                yield Source(path, consumed=True)

    def _copies(
        self, before: str, paths: set[str], lost: Sequence[Source]
    ) -> Iterator[tuple[str, str]]:
        """Those that look like a copy of something lost, are named after it, or are archives."""
        earlier = saved_files(self._vault, before)
        by_blob = {
            file.blob: path for path, file in earlier.items() if path not in self._net.changes
        }
        by_look = {(each.size, each.ending): each.path for each in lost if each.size}
        by_stem = {Path(each.path).stem: each.path for each in lost if each.path in earlier}
        for path in paths:
            file = self._only_copies[path]
            growth = file.size - (earlier[path].size if path in earlier else 0)
            source = by_blob.get(file.blob) or by_look.get((growth, None))
            if not source and by_look:
                whole = self._vault.root / path
                looks = ((n, ending_of(whole, n, file.size)) for n in (growth, file.size) if n > 0)
                source = next(filter(None, map(by_look.get, looks)), None)
            if not source and path not in earlier:
                source = by_stem.get(Path(path).stem)
            if source:
                yield path, _made_from(source)
            elif lost and _is_archive(self._vault.root / path):
                yield path, _made_from(lost[0].path)


def _is_archive(path: Path) -> bool:
    with suppress(OSError), open(path, "rb", opener=open_regular) as file:
        return _ARCHIVE.match(file.read(512)) is not None
    return False


def _made_from(source: str) -> str:
    return f"may hold all that is left of {source}"
