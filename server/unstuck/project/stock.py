"""A project's checkpoints as a whole: to list them, copy files out of one, or delete them all."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from attrs import frozen

from unstuck.errors import Code, FileError, UnstuckError
from unstuck.project import restoring
from unstuck.project.changes import Change, saved_blobs, versions
from unstuck.project.recording import open_turns
from unstuck.project.vault import Vault, vaults
from unstuck.project.worktree import find_worktree
from unstuck.store.agent_list import AgentListStore
from unstuck.store.checkpoints import Ledger, Span, SpanKind
from unstuck.store.records import naming_failures

ID_CHARACTERS = 10


@frozen
class ListedCheckpoint:
    id: str
    root: str
    agent: str
    timestamp: int
    """When its turn or undo began, or for one at the end, when that ended."""
    moment: str
    """Such as `before task 2`."""


def vaults_of(state_folder: Path, folder: str, env: Mapping[str, str]) -> list[Vault]:
    """Those of the folder's project, and of its worktrees, also where these have gone."""
    here = find_worktree(folder, env)

    def belongs(root: Path) -> bool:
        if root.exists() or here.git_folder is None:
            return here.root in (root, find_worktree(str(root), env).main_root)
        return any(root.is_relative_to(each) for each in (here.root, f"{here.root}.worktrees"))

    return [vault for vault in vaults(state_folder, env) if belongs(vault.root)]


def listed(vault: Vault) -> Iterator[ListedCheckpoint]:
    for ledger in _ledgers(vault):
        for span in ledger.spans:
            for made, at, moment in _moments(span):
                if made:
                    yield ListedCheckpoint(
                        made[:ID_CHARACTERS], ledger.root, ledger.name, at, moment
                    )


def size_of(vault: Vault) -> int:
    files = (Path(folder, name) for folder, _, names in os.walk(vault.folder) for name in names)
    with vault.locked():
        return sum(each.lstat().st_size for each in files)


def copy_out(vault: Vault, checkpoint_id: str, folder: Path) -> int:
    """Writes the checkpoint's files into a new folder, and returns their number."""
    with vault.locked():
        checkpoint = vault.load(vault.objects.line("rev-parse", f"{checkpoint_id}^{{commit}}"))
        files = versions(vault, checkpoint, saved_blobs(vault, checkpoint.id))
        with naming_failures(folder):
            if os.path.lexists(folder):
                raise FileError(folder, "is there already; name a new folder")
            folder.mkdir(mode=0o700, parents=True)
        steps = {path: Change(None, version) for path, version in files.items()}
        restoring.restore(vault, folder.resolve(), steps, [checkpoint.manifest], ())
    return len(files)


def require_unused(vault: Vault) -> None:
    agents = AgentListStore(vault.state_folder)
    for ledger in _ledgers(vault):
        if open_turns(ledger) and agents.running(ledger.runs[-1]):
            cause = f"{ledger.name} is in the middle of a turn. Wait for its end, or kill it"
            raise UnstuckError(Code.CONFLICT, cause)


def delete(vault: Vault) -> None:
    """The ledgers go first, so that after a kill none names a checkpoint that is gone."""
    with vault.locked():
        require_unused(vault)
        for ledger in _ledgers(vault):
            vault.ledgers.remove(ledger.runs[0])
        vault.remove()


def _ledgers(vault: Vault) -> list[Ledger]:
    return [each for each in vault.ledgers.ledgers() if each.root == str(vault.root)]


def _moments(span: Span) -> Iterator[tuple[str | None, int, str]]:
    name = f"task {span.task}"
    if span.kind is not SpanKind.TURN:
        yield span.before, span.started_at, f"before the {span.kind} of {name}"
        return
    yield span.before, span.started_at, f"before {name}"
    yield from ((each, span.started_at, f"during {name}") for each in (*span.kept, span.held))
    yield span.after, span.ended_at or span.started_at, f"after {name}"
