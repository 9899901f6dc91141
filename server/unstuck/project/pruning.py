"""Keeps the vaults within their age and size. The oldest turns go first."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from pathlib import Path

from attrs import evolve

from unstuck.errors import UnstuckError
from unstuck.project.git import split
from unstuck.project.saving import BLOCK_BYTES, Bounds, Saved, VaultFullError, save
from unstuck.project.vault import Vault
from unstuck.store.checkpoints import Ledger, Span

SWEEP_MS = 24 * 3600 * 1000


def save_within(vault: Vault, bounds: Bounds, *, drop_ignored: bool = False) -> Saved:
    """Makes room if it has to. Open turns stay."""
    with suppress(VaultFullError):
        return save(vault, bounds, drop_ignored=drop_ignored)
    before_ms = 0
    while True:
        prune(vault, before_ms)
        try:
            return save(vault, bounds, drop_ignored=drop_ignored)
        except VaultFullError as error:
            ends = sorted(
                span.ended_at
                for ledger in _ledgers_of(vault)
                for span in ledger.spans
                if span.ended_at is not None
            )
            if not ends or _latest_bytes(vault) + error.more > bounds.total_bytes:
                raise
            before_ms = ends[len(ends) // 4] + 1


def prune(vault: Vault, before_ms: float) -> None:
    """Drop the spans that ended before then, and whatever only they need."""
    heads: set[str | None] = set()
    for ledger in _ledgers_of(vault):
        spans = tuple(span for span in ledger.spans if not _is_over(span, before_ms))
        if spans != ledger.spans:
            vault.ledgers.save(evolve(ledger, spans=spans))
        heads.update(each for span in spans for each in (span.before, span.after, span.held))
        heads.add(ledger.ready)
    latest = vault.latest()
    refs = "".join(f"{head} refs/kept/{head}\n" for head in sorted(filter(None, heads)))
    vault.write("packed-refs", refs.encode())
    vault.objects.run("prune", "--expire=now")
    if latest:
        counts = dict(
            row.split(": ") for row in vault.objects.line("count-objects", "-v").split("\n")
        )
        manifest = evolve(latest.manifest, stored_bytes=int(counts["size"]) * 1024)
        vault.write("HEAD", f"{vault.commit(f'{latest.id}^{{tree}}', manifest).id}\n".encode())


def sweep(own: Vault, before_ms: float, now_ms: float) -> None:
    """Once a day, over every project: one that is no longer worked in must go too."""
    stamp = own.ledgers.folder / "swept"
    with suppress(OSError):
        if stamp.stat().st_mtime * 1000 > now_ms - SWEEP_MS:
            return
    with suppress(OSError):
        stamp.touch(mode=0o600)
    for folder in own.ledgers.folder.glob("*.git"):
        with suppress(OSError, UnstuckError):
            root = Path(os.fsdecode((folder / "root").read_bytes()))
            vault = Vault(own.state_folder, root, own.objects.env)
            with vault.locked(wait=False):
                _sweep_one(vault, before_ms)


def _sweep_one(vault: Vault, before_ms: float) -> None:
    for ledger in _ledgers_of(vault):
        if vault.ledgers.path(ledger.runs[0]).stat().st_mtime * 1000 < before_ms:
            vault.ledgers.remove(ledger.runs[0])
    if not _ledgers_of(vault):
        shutil.rmtree(vault.folder)
    elif any(_is_over(span, before_ms) for each in _ledgers_of(vault) for span in each.spans):
        prune(vault, before_ms)


def _latest_bytes(vault: Vault) -> int:
    """What stays, however many turns go."""
    listing = vault.objects.run("ls-tree", "-r", "-l", "-z", "HEAD") if vault.latest() else b""
    return sum(int(entry.split()[3]) + BLOCK_BYTES for entry in split(listing))


def _is_over(span: Span, before_ms: float) -> bool:
    return span.ended_at is not None and span.ended_at < before_ms


def _ledgers_of(vault: Vault) -> list[Ledger]:
    return [each for each in vault.ledgers.ledgers() if each.root == str(vault.root)]
