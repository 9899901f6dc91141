"""One project's private git repository in the state folder. A checkpoint is a commit in it."""

from __future__ import annotations

import fcntl
import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from attrs import evolve, field, frozen

from unstuck.errors import FileError
from unstuck.project.git import Git, project_git
from unstuck.store.checkpoints import CheckpointStore
from unstuck.store.records import dump_record, load_record, naming_failures, open_private

T = TypeVar("T")

MEGABYTE = 1024 * 1024
DRAFT = ".unstuck-undo.tmp"
"""A file's name while an undo writes it."""
EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

# Bytes are saved as they are, whatever the project's own attributes ask for.
_ATTRIBUTES = "* -text -filter -ident -working-tree-encoding !eol !diff\n"
# On macOS both Unicode spellings of a name are one file, so they must be one entry too.
_CONFIG = """[user]
name = Unstuck
email = unstuck@localhost
[core]
repositoryFormatVersion = 0
fileMode = true
looseCompression = 1
logAllRefUpdates = false
precomposeUnicode = true
protectNTFS = false
quotePath = false
"""


@frozen
class Bounds:
    file_bytes: int
    total_bytes: int
    ignored_files: int = 2000

    @property
    def ignored_bytes(self) -> int:
        return min(100 * MEGABYTE, self.total_bytes // 8)


@frozen
class Manifest:
    """What git's tree can't say. It is the commit's message."""

    head: str | None
    """The project's commit."""
    umask: int
    modes: dict[str, int]
    """Permissions that differ from what `umask` gives. A folder's path ends with a slash."""
    ignored: tuple[str, ...]
    """The ignored files and folders that are not saved."""
    left_out: dict[str, str]
    """Why each of these is not saved."""
    stored_bytes: int
    """At most this much is in the vault."""
    sifted_at: int = 0
    """When files that had come to be ignored were last dropped, in epoch seconds."""
    saved_at: int = 0
    """When the files began to be read, in epoch milliseconds. 0 where that was not stored."""
    inventory: str | None = None
    """The commit that lists the files which are not saved. It is this one's parent."""
    extras: dict[str, int] = field(factory=dict)
    """The ignored files that are saved, with their sizes."""
    repositories: tuple[str, ...] = ()
    """The submodules and nested repositories whose files are saved."""
    branch: str | None = None
    stash: str | None = None
    """The project's newest."""


@frozen
class Checkpoint:
    id: str
    manifest: Manifest


class Vault:
    def __init__(self, state_folder: Path, root: Path, env: Mapping[str, str]) -> None:
        self.root, self.state_folder = root, state_folder
        self.ledgers = CheckpointStore(state_folder)
        self.folder = self.ledgers.folder / f"{project_key(root)}.git"
        self.project = project_git(root, env)
        private = {
            "GIT_DIR": str(self.folder),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_COUNT": "0",
            "GIT_CONFIG_PARAMETERS": "",
            "GIT_LITERAL_PATHSPECS": "1",
        }
        self.objects = Git(self.folder, env, (), private)
        """For what needs no working files, which may be gone."""
        self._files = Git(root, env, (), private | {"GIT_WORK_TREE": str(root)})

    @cached_property
    def files(self) -> Git:
        """For the working files, under the user's own list of what to ignore."""
        ignore = self.project.ask("config", "--path", "--get", "core.excludesFile")
        return evolve(self._files, options=("-c", f"core.excludesFile={ignore}") if ignore else ())

    @cached_property
    def own_folder(self) -> str | None:
        """The state folder's path, if that lies in the project. It is never saved."""
        state = Path(os.path.realpath(self.state_folder))
        own = state / self.ledgers.folder.name if state == self.root else state
        return f"{own.relative_to(self.root)}/" if own.is_relative_to(self.root) else None

    @contextmanager
    def locked(self, *, wait: bool = True) -> Iterator[None]:
        """Held for any use of the vault or change of its ledgers, by whichever server."""
        with naming_failures(self.folder):
            lock = open_private(self.folder.with_suffix(".lock"), os.O_RDWR)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
                # Only a killed git leaves this behind.
                (self.folder / "index.lock").unlink(missing_ok=True)
                yield
            finally:
                os.close(lock)

    def create(self) -> None:
        """By hand, since `git init` can't finish what a full disk cut short."""
        if (self.folder / "HEAD").exists():
            return
        for name in ("", "objects", "refs", "info"):
            (self.folder / name).mkdir(mode=0o700, exist_ok=True)
        # Else a name that changed its case would be two files, and deleting one would take both.
        self.write("config", f"{_CONFIG}ignoreCase = {_folds_case(self.root)}\n".encode())
        self.write("info/attributes", _ATTRIBUTES.encode())
        self.write("root", os.fsencode(self.root))
        self.write("HEAD", b"ref: refs/heads/none\n")

    def remove(self) -> None:
        """Renamed first, since a kill must not leave half a vault to be used again."""
        shutil.rmtree(self.folder.rename(self.folder.with_suffix(f".{os.getpid()}.gone")))

    def write(self, name: str, data: bytes) -> None:
        draft = self.folder / "draft"
        draft.write_bytes(data)
        draft.replace(self.folder / name)

    def latest(self) -> Checkpoint | None:
        head = (self.folder / "HEAD").read_text().strip()
        return None if head.startswith("ref:") else self.load(head)

    def load(self, checkpoint_id: str) -> Checkpoint:
        return Checkpoint(checkpoint_id, self.message(checkpoint_id, Manifest))

    def message(self, commit: str, shape: type[T]) -> T:
        message = self.objects.run("cat-file", "commit", commit).partition(b"\n\n")[2]
        try:
            return load_record(message, shape)
        except ValueError as error:
            raise FileError(self.folder, f"checkpoint {commit[:8]} {error}") from None

    def commit(self, tree: str, manifest: Manifest) -> Checkpoint:
        parent = ("-p", manifest.inventory) if manifest.inventory else ()
        made = self.objects.line("commit-tree", *parent, tree, stdin=dump_record(manifest))
        return Checkpoint(made, manifest)


def vaults(state_folder: Path, env: Mapping[str, str]) -> Iterator[Vault]:
    for folder in sorted(CheckpointStore(state_folder).folder.glob("*.git")):
        try:
            root = Path(os.fsdecode((folder / "root").read_bytes()))
        except OSError:
            continue
        yield Vault(state_folder, root, env)


def _folds_case(root: Path) -> bool:
    other = root.with_name(root.name.swapcase())
    return (root / ".GIT").exists() or (other != root and other.exists() and other.samefile(root))


def project_key(root: Path) -> str:
    return hashlib.sha256(os.fsencode(root)).hexdigest()[:16]


def folders_of(path: str) -> Iterator[str]:
    """`a/b/c` gives `a/b/`, then `a/`."""
    end = len(path) - 1
    while (end := path.rfind("/", 0, end)) > 0:
        yield path[: end + 1]


def usual_mode(umask: int, *, executable: bool) -> int:
    return (0o777 if executable else 0o666) & ~umask
