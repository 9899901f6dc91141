"""What a turn did in the project's own repository, in words."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from unstuck.project.changes import Change, Version
from unstuck.project.git import NAMED_PATHS
from unstuck.project.vault import Manifest, Vault
from unstuck.text.counting import counted, first_few
from unstuck.text.masking import plain_line

COMMITS = 50
_READ_COMMITS = 2000


def commits_and_move(
    vault: Vault, before: Manifest, after: Manifest
) -> tuple[tuple[str, ...], str | None]:
    """The commits that were made between the two, and how else HEAD has moved."""
    if after.head is None:
        return (), None
    rows = []
    if after.head != before.head:
        span = f"{before.head}...{after.head}" if before.head else after.head
        listing = ("rev-list", "--timestamp", "--left-right", "--oneline", f"-{_READ_COMMITS}")
        rows = [row.partition(" ") for row in (vault.project.ask(*listing, span) or "").split("\n")]
    start = before.saved_at // 1000
    made = [row[1:] for at, _, row in rows if row.startswith(">") and int(at) >= start]
    move = None
    if before.branch and before.branch != after.branch:
        move = f"HEAD moved from {before.branch} to {after.branch or after.head[:8]}"
    elif before.head and len(made) < len(rows):
        move = f"HEAD moved from {before.head[:8]} to {after.head[:8]}"
    commits = tuple(plain_line(row, 120) for row in reversed(made[:COMMITS]))
    return commits, move and plain_line(move, 200)


def new_stash(vault: Vault, before: Manifest, after: Manifest) -> str | None:
    """An older entry comes to the top when one is popped, so its time counts."""
    if after.stash in (None, before.stash):
        return None
    row = vault.project.ask("rev-list", "--timestamp", "--oneline", "-1", str(after.stash))
    at, _, title = (row or "0").partition(" ")
    is_new = int(at) >= before.saved_at // 1000
    return f"It made a stash: {plain_line(title, 120)}" if is_new else None


def uncommitted(
    vault: Vault, before: Manifest, after: Manifest, changes: Mapping[str, Change]
) -> Iterator[str]:
    """`changes` lie between the two. Ignored files and those of other repositories don't count."""
    nested = (*before.repositories, *after.repositories)
    own = {
        path: change
        for path, change in changes.items()
        if path not in before.extras and path not in after.extras and not path.startswith(nested)
    }
    if not (own and after.head):
        return
    named = list(own) if len(own) <= NAMED_PATHS else []
    listing = vault.project.ask(
        "--literal-pathspecs", "ls-tree", "-r", "-z", after.head, "--", *named
    )
    rows = (entry.partition("\t") for entry in (listing or "").split("\0")[:-1])
    committed = {path: summary.split()[2] for summary, _, path in rows}
    left = [path for path, change in own.items() if _blob(change.after) != committed.get(path)]
    if left:
        yield f"It left {counted(len(left), 'file')} uncommitted"
    dropped = [
        path
        for path in sorted(own.keys() - left)
        if own[path].before and _blob(own[path].before) != committed.get(path)
    ]
    if dropped and before.head == after.head:
        yield f"It took away uncommitted work in {first_few(dropped, 1)}"


def _blob(version: Version | None) -> str | None:
    return version.blob if version else None
