"""What differs between two checkpoints."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager

from attrs import evolve, frozen

from unstuck.project.git import Git, GitError, joined, split
from unstuck.project.vault import Checkpoint, Manifest, Vault, folders_of, usual_mode
from unstuck.text.counting import first_few

LINK, EXECUTABLE = "120000", "100755"
_NO_OBJECT = "0" * 40


@frozen
class Version:
    """A file as a checkpoint has it."""

    kind: str
    """Git's mode."""
    blob: str
    permissions: int


@frozen
class Change:
    before: Version | None
    after: Version | None


@frozen
class SavedFile:
    blob: str
    size: int


@frozen
class Comparison:
    changes: dict[str, Change]
    unsaved: dict[str, str]
    """Files that only look new, since the earlier checkpoint did not save them, and why."""
    outgrown: set[str]
    """Files that only look deleted, since they could no longer be saved."""


def compare(vault: Vault, before: Checkpoint, after: Checkpoint) -> Comparison:
    old, new = before.manifest, after.manifest
    fields = split(vault.objects.run("diff-tree", "-r", "-z", "--no-renames", before.id, after.id))
    changes = {}
    for summary, path in zip(fields[::2], fields[1::2], strict=True):
        old_kind, new_kind, old_blob, new_blob, _ = summary[1:].split()
        changes[path] = Change(
            _version(old, path, old_kind, old_blob), _version(new, path, new_kind, new_blob)
        )
    modes = {path for path, _ in old.modes.items() ^ new.modes.items()} - changes.keys()
    for path, now in versions(vault, after, modes).items():
        changes[path] = Change(_version(old, path, now.kind, now.blob), now)
    # A server writes its ignored log at any time, so only the log's deletion is a turn's doing.
    changes = {
        path: each
        for path, each in changes.items()
        if not (is_log(path) and path in new.extras and each.after)
    }
    unseen = dict.fromkeys(set(new.repositories) - set(old.repositories), "a new repository")
    unseen |= dict.fromkeys(old.ignored, "ignored") | old.left_out
    unsaved = {
        path: why
        for path, change in changes.items()
        if change.before is None and (why := reason_for(path, unseen))
    }
    dropped = dict.fromkeys(new.ignored, "ignored")
    outgrown = {
        path
        for path, change in changes.items()
        if not change.after and (path in dropped or path in new.left_out)
    }
    own = {path: changes[path] for path in sorted(changes.keys() - unsaved)}
    return Comparison(own, unsaved, outgrown)


def followed_by(earlier: Mapping[str, Change], later: Mapping[str, Change]) -> dict[str, Change]:
    """Each file from its first version to its last."""
    joint = {path: Change(earlier.get(path, it).before, it.after) for path, it in later.items()}
    return {**earlier, **joint}


def reason_for(path: str, reasons: Mapping[str, str]) -> str | None:
    """That of the path, or of a folder above it."""
    return next((reasons[each] for each in (path, *folders_of(path)) if each in reasons), None)


def some_of(reasons: Mapping[str, str]) -> str:
    return first_few([f"{path} ({reasons[path]})" for path in sorted(reasons)], 3)


def is_log(path: str) -> bool:
    return path.endswith((".log", "nohup.out"))


def versions(vault: Vault, checkpoint: Checkpoint, paths: Collection[str]) -> dict[str, Version]:
    if all(path.endswith("/") for path in paths):
        return {}
    found = {}
    for entry in split(vault.objects.run("ls-tree", "-r", "-z", checkpoint.id)):
        summary, _, path = entry.partition("\t")
        if path in paths:
            kind, _, blob = summary.split()
            if version := _version(checkpoint.manifest, path, kind, blob):
                found[path] = version
    return found


def saved_files(vault: Vault, checkpoint_id: str) -> dict[str, SavedFile]:
    found = {}
    for entry in split(vault.objects.run("ls-tree", "-r", "-l", "-z", checkpoint_id)):
        summary, _, path = entry.partition("\t")
        _, _, blob, size = summary.split()
        # Git gives no number for a blob that a damaged vault lacks.
        found[path] = SavedFile(blob, int(size) if size.isdigit() else 0)
    return found


def saved_blobs(vault: Vault, checkpoint_id: str) -> dict[str, str]:
    """Far quicker than `saved_files`, which has git open each object for its size."""
    rows = (
        it.partition("\t") for it in split(vault.objects.run("ls-tree", "-r", "-z", checkpoint_id))
    )
    return {path: summary.split()[2] for summary, _, path in rows}


def altered(vault: Vault, base: Checkpoint, files: Mapping[str, Version | None]) -> Checkpoint:
    """`base` with these files in place of its own."""
    modes = {path: mode for path, mode in base.manifest.modes.items() if path not in files}
    modes |= {
        path: version.permissions
        for path, version in files.items()
        if version and version.permissions != _usual(base.manifest, version.kind)
    }
    return vault.commit(tree_of(vault, files, base.id), evolve(base.manifest, modes=modes))


def tree_of(vault: Vault, files: Mapping[str, Version | None], base: str | None = None) -> str:
    removals = (f"0 {_NO_OBJECT}\t{path}" for path, each in files.items() if each is None)
    entries = (f"{each.kind} {each.blob}\t{path}" for path, each in files.items() if each)
    with _scratch_index(vault) as git:
        git.run("read-tree", base or "--empty")
        git.run("update-index", "-z", "--index-info", stdin=joined((*removals, *entries)))
        return git.line("write-tree")


def trees_of(vault: Vault, changes: Mapping[str, Change]) -> tuple[str, str]:
    """Two trees that differ by just these changes."""
    return (
        tree_of(vault, {path: each.before for path, each in changes.items()}),
        tree_of(vault, {path: each.after for path, each in changes.items()}),
    )


def line_counts(vault: Vault, before: str, after: str) -> dict[str, tuple[int, int] | None]:
    """Lines added and removed in each file, or None for one that is binary."""
    listing = vault.objects.run("diff-tree", "-r", "-z", "--no-renames", "--numstat", before, after)
    rows = (entry.split("\t", 2) for entry in split(listing))
    return {path: None if plus == "-" else (int(plus), int(minus)) for plus, minus, path in rows}


@contextmanager
def blobs(vault: Vault) -> Iterator[Callable[[str], bytes]]:
    with vault.objects.start("cat-file", "--batch") as git:

        def read(blob: str) -> bytes:
            assert git.stdin and git.stdout
            git.stdin.write(f"{blob}\n".encode())
            git.stdin.flush()
            size = git.stdout.readline().rpartition(b" ")[2].strip()
            content = git.stdout.read(int(size) + 1) if size.isdigit() else b""
            if not content or len(content) != int(size) + 1:
                raise GitError(f"{vault.folder} is damaged: it lacks {blob}")
            return content[:-1]

        yield read


@contextmanager
def _scratch_index(vault: Vault) -> Iterator[Git]:
    index = vault.folder / "scratch"
    index.with_suffix(".lock").unlink(missing_ok=True)
    variables = {**vault.objects.variables, "GIT_INDEX_FILE": str(index)}
    try:
        yield evolve(vault.objects, variables=variables)
    finally:
        index.unlink(missing_ok=True)


def _version(manifest: Manifest, path: str, kind: str, blob: str) -> Version | None:
    if blob == _NO_OBJECT:
        return None
    return Version(kind, blob, manifest.modes.get(path, _usual(manifest, kind)))


def _usual(manifest: Manifest, kind: str) -> int:
    return usual_mode(manifest.umask, executable=kind == EXECUTABLE)
