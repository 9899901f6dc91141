"""Keeps the vaults within their age and size. The oldest turns go first."""

from __future__ import annotations

import math
import os
import shutil
from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress

from attrs import evolve, frozen

from unstuck.config.file import load_config
from unstuck.errors import UnstuckError
from unstuck.project.git import split
from unstuck.project.saving import BLOCK_BYTES, Saved, VaultFullError, save
from unstuck.project.vault import MEGABYTE, Bounds, Vault, vaults
from unstuck.store.agent_list import AgentListStore
from unstuck.store.checkpoints import Ledger, Span
from unstuck.text.durations import DAY_MS


@frozen
class _Claim:
    """What one ledger keeps in a vault, and how old each part of that is."""

    ledger: Ledger
    written_ms: float
    has_left: bool

    def time_of(self, span: Span) -> float:
        """An open span is never old while its agent may still end it."""
        if span.ended_at is not None:
            return span.ended_at
        return span.started_at if self.has_left else math.inf

    def since(self, cut_ms: float) -> Ledger:
        spans = tuple(span for span in self.ledger.spans if self.time_of(span) >= cut_ms)
        ready = self.ledger.ready if self.written_ms >= cut_ms else None
        return evolve(self.ledger, spans=spans, ready=ready)


def save_within(vault: Vault, bounds: Bounds, own: Ledger, *, drop_ignored: bool = False) -> Saved:
    """For a turn's checkpoints. Room is made afterwards, so a save that fails costs no turn."""
    with suppress(VaultFullError):
        return save(vault, bounds, drop_ignored=drop_ignored)
    claims = _claims(vault, own)
    if (most := _largest_limit(claims)) > bounds.total_bytes:
        return save_within(vault, evolve(bounds, total_bytes=most), own, drop_ignored=drop_ignored)
    stays = _needed(vault, _since(claims, math.inf)) | _unchanged(vault)
    room = bounds.total_bytes - _bytes(stays, _sizes(vault))
    saved = save(vault, bounds, room, drop_ignored=drop_ignored)
    _keep_only(vault, _newest_that_fit(vault, claims, saved.checkpoint.id, bounds.total_bytes))
    return saved


def save_keeping_turns(vault: Vault, bounds: Bounds) -> Saved:
    """For a diff or an undo. The vault may then be too large until a turn's next checkpoint."""
    with suppress(VaultFullError):
        return save(vault, bounds)
    _keep_only(vault, [each.ledger for each in _claims(vault)])
    return save(vault, bounds, bounds.total_bytes)


def sweep(own: Vault, now_ms: float) -> None:
    """Once a day, over every project: one that is no longer worked in must go too."""
    stamp = own.ledgers.folder / "swept"
    with suppress(OSError):
        if stamp.stat().st_mtime * 1000 > now_ms - DAY_MS:
            return
    with suppress(OSError):
        stamp.touch(mode=0o600)
    for vault in vaults(own.state_folder, own.objects.env):
        with suppress(OSError, UnstuckError), vault.locked(wait=False):
            _sweep_one(vault, now_ms)
    for folder in own.ledgers.folder.glob("*.gone"):
        shutil.rmtree(folder, ignore_errors=True)


def _sweep_one(vault: Vault, now_ms: float) -> None:
    """Each ledger is kept for as long as its own agent asked, whoever sweeps."""
    kept, is_smaller = [], False
    for claim in _claims(vault):
        cut_ms = now_ms - (claim.ledger.days or load_config().checkpoint_days) * DAY_MS
        rest = claim.since(cut_ms)
        is_smaller |= rest != claim.ledger
        if claim.written_ms >= cut_ms or claim.since(math.inf).spans:
            kept.append(rest)
        else:
            vault.ledgers.remove(rest.runs[0])
    if not kept:
        vault.remove()
    elif is_smaller:
        _keep_only(vault, kept)


def _largest_limit(claims: list[_Claim]) -> int:
    """The vault is shared, so one agent's small limit must not cost the others their turns."""
    limits = (
        each.ledger.store_bytes or load_config().checkpoint_store_mb * MEGABYTE
        for each in claims
        if each.ledger.spans
    )
    return max(limits, default=0)


def _newest_that_fit(vault: Vault, claims: list[_Claim], head: str, limit: int) -> list[Ledger]:
    sizes, present = _sizes(vault), _objects(vault, [head])

    def fits(cut_ms: float) -> bool:
        return _bytes(present | _needed(vault, _since(claims, cut_ms)), sizes) <= limit

    times = {claim.time_of(span) for claim in claims for span in claim.ledger.spans}
    cuts = sorted({*times, *(each.written_ms for each in claims if each.ledger.ready), math.inf})
    if fits(cuts[0]):
        return _since(claims, cuts[0])
    # At least a quarter goes, or every checkpoint from now on would have to make room.
    first = bisect_left(cuts, True, len(cuts) // 4, len(cuts) - 1, key=fits)
    return _since(claims, cuts[first])


def _keep_only(vault: Vault, ledgers: list[Ledger]) -> None:
    """Ledgers are written before an object goes, so that after a kill none names a lost one."""
    for ledger in ledgers:
        if ledger != vault.ledgers.get(key := ledger.runs[0]):
            written = vault.ledgers.path(key).stat()
            vault.ledgers.save(ledger)
            # The file's time tells when its agent was last at work.
            os.utime(vault.ledgers.path(key), ns=(written.st_atime_ns, written.st_mtime_ns))
    refs = "".join(f"{head} refs/kept/{head}\n" for head in sorted(_heads(ledgers)))
    vault.write("packed-refs", refs.encode())
    vault.objects.run("prune", "--expire=now")
    if latest := vault.latest():
        manifest = evolve(latest.manifest, stored_bytes=sum(_sizes(vault).values()))
        vault.write("HEAD", f"{vault.commit(f'{latest.id}^{{tree}}', manifest).id}\n".encode())


def _claims(vault: Vault, own: Ledger | None = None) -> list[_Claim]:
    agents, claims = AgentListStore(vault.state_folder), []
    for ledger in vault.ledgers.ledgers():
        if ledger.root == str(vault.root):
            written_ms = vault.ledgers.path(ledger.runs[0]).stat().st_mtime * 1000
            if own and own.runs[0] == ledger.runs[0]:
                claims.append(_Claim(own, written_ms, has_left=False))
            else:
                claims.append(_Claim(ledger, written_ms, not agents.running(ledger.runs[-1])))
    return claims


def _since(claims: list[_Claim], cut_ms: float) -> list[Ledger]:
    return [claim.since(cut_ms) for claim in claims]


def _heads(ledgers: list[Ledger]) -> set[str]:
    spans = (span for ledger in ledgers for span in ledger.spans)
    heads = [each for span in spans for each in (span.before, span.after, span.held, *span.kept)]
    return set(filter(None, (*heads, *(ledger.ready for ledger in ledgers))))


def _needed(vault: Vault, ledgers: list[Ledger]) -> set[str]:
    return _objects(vault, _heads(ledgers))


def _unchanged(vault: Vault) -> set[str]:
    """The objects of the latest checkpoint that the next one needs too."""
    if (latest := vault.latest()) is None:
        return set()
    changes = split(vault.files.run("diff-files", "--raw", "-z", "--ignore-submodules=all"))
    return _objects(vault, [latest.id]) - {entry.split()[2] for entry in changes[::2]}


def _objects(vault: Vault, heads: Iterable[str]) -> set[str]:
    listing = ("rev-list", "--objects", "--no-object-names", "--ignore-missing", "--stdin")
    named = "".join(f"{head}\n" for head in heads).encode()
    return set(vault.objects.line(*listing, stdin=named).split()) if named else set()


def _sizes(vault: Vault) -> dict[str, int]:
    """What each object takes on the disk."""
    listing = ("cat-file", "--batch-all-objects", "--batch-check=%(objectname) %(objectsize:disk)")
    rows = (row.split() for row in vault.objects.line(*listing).splitlines())
    return {name: math.ceil(int(size) / BLOCK_BYTES) * BLOCK_BYTES for name, size in rows}


def _bytes(objects: set[str], sizes: dict[str, int]) -> int:
    return sum(sizes.get(name, 0) for name in objects)
