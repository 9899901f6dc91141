"""Which checkpoints each agent has, and what its turns changed. Reading them needs no git."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from enum import StrEnum, auto
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from attrs import Factory, evolve, field, frozen

from unstuck.errors import FileError
from unstuck.store.privacy import Privacy
from unstuck.store.record_directory import RecordDirectory


class SpanKind(StrEnum):
    TURN = auto()
    UNDO = auto()
    REDO = auto()


@frozen
class Totals:
    files: int
    added: int
    removed: int
    deleted: int = field(default=0, kw_only=True)
    """How many of the files were deleted."""


@frozen
class Span:
    """What happened to the files between two checkpoints."""

    id: int
    kind: SpanKind
    turn: int
    """The turn's number, or for an undo the first turn that is taken back."""
    started_at: int
    before: str | None
    """The checkpoint at the start, or null if none could be made."""
    after: str | None = None
    """The checkpoint at the end. An undo works it out before touching the first file."""
    ended_at: int | None = None
    """Null for an open turn, and for an undo that was cut short."""
    held: str | None = None
    """The checkpoint before the turn's last held call."""
    reverts: tuple[int, ...] = ()
    """The spans that an undo takes back whole."""
    overwrote: bool = False
    """A forced redo, whose `before` alone has what it wrote over."""
    files: int = 0
    added: int = 0
    removed: int = 0
    commits: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    brought_in: tuple[str, ...] = ()
    """Files that appeared in the turn but are older than the turn, and so came from elsewhere."""
    by_another_hand: tuple[str, ...] = ()
    """The turn's files that last changed while none of its calls could have changed them."""
    task: int = Factory(lambda span: span.turn, takes_self=True)
    """The task of `turn`. In what 0.2.0 stored, each turn is a task."""
    task_totals: Totals | None = None
    """The task's net changes so far, if an earlier turn of that task changed files."""
    kept: tuple[str, ...] = ()
    """The checkpoints before calls that the guard passed only because there was one."""
    ended_in: str | None = None
    """The run that ended the turn."""
    deleted: int = 0
    wiped: str | None = None
    """Set if the task so far has deleted much of the project. This and the rest are sentences."""
    lost: str | None = None
    """What the turn destroyed that no checkpoint holds."""
    tests: str | None = None
    """The tests that the task so far has changed or deleted."""
    head_move: str | None = None
    """How HEAD moved, other than by the turn's `commits`."""
    stash: str | None = None
    uncommitted: tuple[str, ...] = ()
    """What the task so far has left uncommitted, and what uncommitted work it took away."""


@frozen
class Ledger:
    """One agent's spans, through all its restarts and resumes."""

    name: str
    root: str
    runs: tuple[str, ...]
    """The agent's run ids, oldest first. The first is the record's key."""
    server: str
    spans: tuple[Span, ...] = ()
    ready: str | None = None
    """The checkpoint that the next turn would start from."""
    days: int | None = None
    """The agent's `checkpointDays`. Where 0.2.0 stored none, the config file's applies."""
    store_bytes: int | None = None
    """The agent's `checkpointStoreMb`, with the same fallback."""

    @property
    def turns(self) -> list[Span]:
        return [span for span in self.spans if span.kind is SpanKind.TURN]

    def turns_of(self, task: int) -> list[Span]:
        return self._by_task.get(task, [])

    @property
    def in_effect(self) -> list[Span]:
        """The spans that have not been taken back."""
        return [span for span in self.spans if span.id not in self.reverted]

    @cached_property
    def reverted(self) -> set[int]:
        reverted: set[int] = set()
        for span in reversed(self.spans):
            if span.id not in reverted and span.ended_at is not None:
                reverted.update(span.reverts)
        return reverted

    @cached_property
    def by_turn(self) -> dict[int, list[Span]]:
        return _grouped(self.turns, attrgetter("turn"))

    @cached_property
    def _by_task(self) -> dict[int, list[Span]]:
        return _grouped(self.turns, attrgetter("task"))

    @property
    def next_id(self) -> int:
        return self.spans[-1].id + 1 if self.spans else 1

    def with_span(self, span: Span) -> Ledger:
        spans = {each.id: each for each in (*self.spans, span)}
        return evolve(self, spans=tuple(spans.values()))


def _grouped(spans: Iterable[Span], key: Callable[[Span], int]) -> dict[int, list[Span]]:
    return {number: list(group) for number, group in groupby(sorted(spans, key=key), key)}


@frozen
class Changes(Totals):
    commits: tuple[str, ...]
    undone: bool
    notices: tuple[str, ...]
    damage: tuple[str, ...] = ()
    git: tuple[str, ...] = ()
    """A moved HEAD, a new stash and uncommitted work."""
    tests: str | None = None


def changes_in(ledger: Ledger, turns: Collection[int]) -> Changes | None:
    """What a turn changed, or a task's turns from its first on. None without checkpoints."""
    own = (span for turn in dict.fromkeys(turns) for span in ledger.by_turn.get(turn, ()))
    spans = [span for span in own if span.before and span.after]
    if not spans:
        return None
    totals = (spans[-1].task_totals if spans[1:] else None) or spans[-1]
    with_git = (each for span in spans for each in (span.head_move, span.stash))
    return Changes(
        totals.files,
        totals.added,
        totals.removed,
        deleted=totals.deleted,
        commits=tuple(each for span in spans for each in span.commits),
        undone=all(span.id in ledger.reverted for span in spans),
        notices=tuple(dict.fromkeys(each for span in spans for each in span.notices)),
        damage=tuple(filter(None, (spans[-1].wiped, *(span.lost for span in spans)))),
        git=(*filter(None, with_git), *spans[-1].uncommitted),
        tests=spans[-1].tests,
    )


def task_changes(ledger: Ledger, task: int) -> Changes | None:
    return changes_in(ledger, [span.turn for span in ledger.turns_of(task)])


class CheckpointStore(RecordDirectory[Ledger]):
    privacy = Privacy(masks=False)
    """Undo needs exact paths, and the files themselves are copied as they are."""

    def __init__(self, state_folder: Path) -> None:
        self.folder = state_folder / "checkpoints"
        super().__init__(self.folder, Ledger)

    def ledgers(self) -> Iterator[Ledger]:
        with suppress(FileError):
            yield from filter(None, map(self.get, self.keys()))

    def of_run(self, run: str) -> Ledger | None:
        return self.get(run) or next((each for each in self.ledgers() if run in each.runs), None)

    def save(self, ledger: Ledger) -> None:
        self.put(ledger.runs[0], ledger)
