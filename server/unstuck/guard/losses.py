"""Says what a command line would lose, given what is on disk."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from attrs import evolve

from unstuck.guard.access import Paths
from unstuck.guard.disk import FileFacts, Origin, as_regex
from unstuck.guard.shell.expansion import SOME_NUMBER, has_wildcard, is_known, shown
from unstuck.guard.touches import Listed, Named, Touch, Transfer, Unpacked, Verb

_UNSAVED = "in no checkpoint"
_DOUBTS = {
    _UNSAVED: "is in no checkpoint",
    "with credentials": "may hold credentials",
    "with a database": "is a database",
    "with work from before this run": "has work from before this run",
    "not known to be this agent's": "is not known to be this agent's",
}
"""What a reason says of several files and of one, the gravest first."""
_, _CREDENTIALS, _DATABASE, _PERSONS, _UNCLEAR = _DOUBTS

# A date or a count may be any, and quoted brackets are still a wildcard to `find`.
_INEXACT = re.compile(rf"{SOME_NUMBER}|\[[^/]+\]|\\.")
_ONE_OF = re.compile(r"\[[\w!^.-]+\]")
# If `find` finds nothing, `$(find . -name old)/*` is `/*`.
_BELOW_A_FIND = re.compile(r"\*\*/[^/]+/")
# As in `[ -f .env ] || cp …` and `if [ ! -f .env ]; then cp …`, with what depends on the test.
_IF_ABSENT = re.compile(
    r"(?:\[|\btest) (?:! -[efs] ([^\s;]+)(?: \]+)?(?: &&|[;\s]+then\b)|-[efs] (\S+)(?: \]+)? \|\|)"
    r"(?=((?<=then)(?s:.{0,500}?)\b(?:fi|else|elif)\b|\s*[^;\n]{0,500}))"
)


class Losses:
    """Gathers the touches of one line in their order, since each changes what the next finds."""

    def __init__(self, paths: Paths) -> None:
        self._paths, self._disk = paths, paths.place.disk
        self._touches: list[tuple[Touch, tuple[Transfer, ...]]] = []
        self._moves: list[Transfer] = []
        self._new_folders: set[str] = set()
        self._only_if_absent: set[str] = set()
        self.is_exact = True
        self.has_unstaged = False
        """What git's index has now may be in the working files alone by then."""

    def note_line(self, line: str) -> None:
        for found in _IF_ABSENT.finditer(line):
            name = (found[1] or found[2]).strip("'\"")
            if name in re.split(r"""[\s;>'"]+""", found[3]):
                self._only_if_absent.add(self._paths.real(name, self._paths.place.cwd))

    def note_folder(self, real: str) -> None:
        self._new_folders.add(real)

    def lose_track(self) -> None:
        """From here on, the disk as it is now does not show all that a command would reach."""
        self.is_exact = False

    def add(self, touch: Touch, cwd: str) -> None:
        # After a `cd` that fails, a path names something else.
        is_there = self._paths.place.exists(cwd) or self._paths.real(".", cwd) in self._new_folders
        is_spelt = not isinstance(touch.reach, Named) or is_known(touch.reach.pattern)
        is_spelt &= not (self._moves and isinstance(touch.reach, Listed))
        touch = evolve(touch, is_exact=touch.is_exact and self.is_exact and is_there and is_spelt)
        self._touches.append((touch, tuple(self._moves)))
        if isinstance(move := touch.reach, Transfer) and move.is_move:
            self._moves.append(move)

    def objection(self) -> str | None:
        """Without a disk to see, what the text says stands."""
        matter = [each for each in self._touches if self._may_lose(*each)]
        if not (matter and self._disk.can_be_seen()):
            return next((it.in_script + it.objection for it, _ in matter if it.objection), None)
        commands = groupby(matter, lambda it: (it[0].in_script, it[0].command, it[0].verb))
        reasons = (key[0] + why for key, its in commands if (why := self._against(list(its))))
        return self._against_piling_up() or next(reasons, None)

    def _may_lose(self, touch: Touch, moves: Sequence[Transfer]) -> bool:
        """False for what is plainly harmless, so that most calls need no look."""
        match touch.reach:
            case _ if touch.objection:
                return True
            case Transfer(source, _, is_move=True) if has_wildcard(source):
                return True
            case Named(path) | Transfer(_, path) | Unpacked(_, path):
                is_there = has_wildcard(path) or self._paths.place.exists(path)
                is_there = is_there or any(_overlap(path, each.target) for each in moves)
                return is_there and is_known(path) and not self._paths.is_rebuilt(path)
        return True

    def _against(self, touches: Sequence[tuple[Touch, Sequence[Transfer]]]) -> str | None:
        """The touches are those of one command."""
        reached = [(touch, list(self._files(touch, moves))) for touch, moves in touches]
        files = list(dict.fromkeys(path for _, paths in reached for path in paths))
        unclear = (it for it, paths in reached if it.objection and not self._is_telling(it, paths))
        objection = next((touch.objection for touch in unclear), None)
        if objection and not files:
            return objection
        is_routine = not any(it.objection or it.verb is Verb.DISCARDS for it, _ in reached)
        is_routine = is_routine and not any(map(self._is_precious, files))
        if is_routine and self._disk.committed(files).issuperset(files):
            return None
        standings = self._disk.standings(files)
        doubts: dict[str, str] = {}
        for touch, paths in reached:
            for path in paths:
                if not (doubt := self._doubt(touch, path, standings[path])):
                    continue
                if path.endswith("/"):
                    objection = objection or touch.objection
                else:
                    doubts[path] = doubt
        return self._in_words(reached[0][0], files, doubts) if doubts else objection

    def _is_precious(self, path: str) -> bool:
        return self._paths.is_credential(path) or self._paths.is_kept_database(path)

    def _is_telling(self, touch: Touch, found: Sequence[str]) -> bool:
        """Whether the files found may clear a touch. None found may be the wrong folder's."""
        is_below_a_find = isinstance(touch.reach, Named) and _BELOW_A_FIND.search(
            touch.reach.pattern
        )
        is_found = bool(found) or (self._paths.place.is_reported and not is_below_a_find)
        return touch.is_exact and is_found and self._disk.save()

    def _doubt(self, touch: Touch, path: str, facts: FileFacts) -> str | None:
        is_own = facts.origin is Origin.MADE
        if touch.verb is Verb.DISCARDS:
            loses_staged = isinstance(touch.reach, Listed) and touch.reach.staged_too
            is_own_edit = facts.origin is Origin.CHANGED and facts.was_in_git
            is_own |= (is_own_edit or facts.in_git) and not loses_staged
            is_own |= facts.origin is Origin.CHANGED and facts.was_committed and facts.in_git
        if not (is_own or path in self._only_if_absent):
            if self._paths.is_credential(path):
                return _CREDENTIALS
            if self._paths.is_kept_database(path, by_content=facts.is_database):
                return _DATABASE
        if is_own and touch.verb is Verb.EXPOSES:
            return None
        if not facts.saved:
            return _UNSAVED
        if is_own or facts.is_output or not (touch.objection or touch.verb is Verb.DISCARDS):
            return None
        return _UNCLEAR if facts.origin is Origin.UNKNOWN else _PERSONS

    def _in_words(self, touch: Touch, reached: Sequence[str], doubts: dict[str, str]) -> str:
        doubt = next(each for each in _DOUBTS if each in doubts.values())
        worst = sorted(path for path, each in doubts.items() if each == doubt)
        subject = f"`{shown(touch.command)}`" if touch.command else "It"
        does, name = f"{subject} {touch.verb}", self._name(worst[0])
        if (count := sum(not path.endswith("/") for path in reached)) == 1:
            return f"{does} {name}, which {_DOUBTS[doubt]}."
        part = "all" if len(worst) == count else f"{len(worst):,}"
        such = ", such as" if worst[1:] else ":"
        return f"{does} {count:,} files, {part} of them {doubt}{such} {name}."

    def _against_piling_up(self) -> str | None:
        """Of the files that are moved onto one name, only the last is left."""
        landed: dict[str, set[str]] = {}
        for move in self._moves:
            others = (each.target for each in self._moves if each.source == move.source)
            if (
                move.spares
                or has_wildcard(move.target)
                or any(SOME_NUMBER in each for each in others)
            ):
                continue
            sources = self._disk.matches(move.source, follow=False)
            onto_a_name = has_wildcard(move.source) and not self._is_folder(move)
            is_repeated = sum(each.target == move.target for each in self._moves) > 1
            if onto_a_name and not (is_repeated or "**" in move.source):
                # A single `mv` refuses to put several files on one name.
                continue
            if onto_a_name and not sources:
                return f"`mv` moves every match of {self._name(move.source)} onto one name."
            for source in sources:
                landed.pop(source, None)
                landed.setdefault(self._destination(move, source), set()).add(source)
        for name, count in Counter({to: len(each) for to, each in landed.items()}).most_common(1):
            if count > 1:
                return f"`mv` moves {count:,} files onto one name, {self._name(name)}."
        return None

    def _files(self, touch: Touch, moves: Sequence[Transfer]) -> Iterator[str]:
        for reach in self._as_named(touch):
            pattern = reach.pattern
            if touch.objection:
                pattern = _INEXACT.sub("*", _ONE_OF.sub("?", pattern))
            for each in (pattern, *_moved_to(pattern, moves)):
                for path in self._disk.matches(each, follow=reach.follow):
                    if self._paths.is_rebuilt(path):
                        continue
                    is_tree = path.endswith("/") and (reach.recursive or each != pattern)
                    found = self._disk.below(path) if is_tree else [path] * (path[-1] != "/")
                    yield from (it for it in found if not self._paths.is_rebuilt(it))

    def _as_named(self, touch: Touch) -> Iterator[Named]:
        match touch.reach:
            case Named() as named:
                yield named
            case Unpacked(archive, folder):
                yield from (Named(f"{folder}/{each}") for each in self._disk.members(archive))
            case Listed(folder, words):
                listing = self._disk.git(folder, *words)
                for name in ["."] if listing is None else listing.split("\0")[:-1]:
                    path = posixpath.normpath(f"{folder}/{name}")
                    yield Named(path, recursive=True, follow=False)
            case Transfer(spares=False) as transfer:
                yield from map(Named, self._landings(transfer))

    def _landings(self, transfer: Transfer) -> Iterator[str]:
        # A source that is not there yet may be made by an earlier command.
        for source in self._disk.matches(transfer.source, follow=False) or [transfer.source]:
            destination = self._destination(transfer, source)
            yield destination
            if source.endswith("/") and self._disk.matches(destination, follow=True):
                yield from (destination + it[len(source) - 1 :] for it in self._disk.below(source))

    def _destination(self, transfer: Transfer, source: str) -> str:
        name = posixpath.basename(source.rstrip("/"))
        return f"{transfer.target}/{name}" if self._is_folder(transfer) else transfer.target

    def _is_folder(self, transfer: Transfer) -> bool:
        is_there = f"{transfer.target}/" in self._disk.matches(transfer.target, follow=True)
        return transfer.into and (is_there or transfer.target in self._new_folders)

    def _name(self, path: str) -> str:
        return f"`{shown(path.removeprefix(self._paths.place.cwd + '/'))}`"


def _moved_to(pattern: str, moves: Sequence[Transfer]) -> list[str]:
    """Where the files are now that earlier moves bring within the pattern's reach."""
    found = [pattern]
    for move in reversed(moves):
        inside = f"{move.target}/{posixpath.basename(move.source)}"
        is_reached = any(_overlap(each, inside) for each in found)
        if is_reached or any(_overlap(each, f"{move.target}/*") for each in found[1:]):
            found.append(move.source)
    return found[1:]


def _overlap(one: str, other: str) -> bool:
    """Whether either path may be the other, or lie inside it."""
    for ours, theirs in zip(one.split("/"), other.split("/"), strict=False):
        if "**" in (ours, theirs):
            break
        pattern, name = (ours, theirs) if has_wildcard(ours) else (theirs, ours)
        if not (has_wildcard(name) or re.fullmatch(as_regex(pattern), name)):
            return False
    return True
