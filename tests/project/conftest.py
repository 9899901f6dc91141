import os
import subprocess

import pytest
from attrs import evolve

from tests.project.worktrees import Shop
from tests.support.repositories import repository
from unstuck.project import review, undoing
from unstuck.project.recording import Recorder
from unstuck.project.vault import MEGABYTE, Bounds
from unstuck.store.checkpoints import CheckpointStore, Ledger, changes_in
from unstuck.wire.changes import DiffParams, UndoParams

FILES = {
    "a.txt": "one\n",
    "src/b.txt": "two\n",
    "src/deep/c.txt": "three\n",
    ".gitignore": "*.log\n",
}


class Project:
    """A repository, and an agent whose turns are shell lines."""

    def __init__(self, folder):
        self.root, self.state = folder.resolve() / "shop", folder.resolve() / "state"
        self.store = CheckpointStore(self.state)
        env = {"PATH": os.environ["PATH"], "HOME": str(folder)}
        blank = Ledger("claude", str(self.root), ("run1",), "server", days=14)
        self.recorder = Recorder(self.state, blank, env, Bounds(MEGABYTE, 100 * MEGABYTE))
        self.turns = self.tasks = 0

    def bound(self, **bounds):
        self.recorder = evolve(self.recorder, bounds=evolve(self.recorder.bounds, **bounds))

    def sh(self, line):
        subprocess.run(["sh", "-ec", line], cwd=self.root, check=True, capture_output=True)

    def begin(self, follows_up=False):
        self.turns += 1
        self.tasks += not follows_up
        self.recorder.prepare()
        self.recorder.begin(self.turns, self.tasks, prepared=True, notices=())

    def turn(self, line, follows_up=False):
        self.begin(follows_up)
        self.sh(line)
        return self.recorder.end()

    def changes(self):
        """By number, for each finished turn that has both its checkpoints."""
        ledger = self.store.get("run1")
        found = {span.turn: changes_in(ledger, [span.turn]) for span in ledger.turns}
        return {turn: changes for turn, changes in found.items() if changes}

    def diff(self, **params):
        return review.diff(self.recorder, DiffParams(**params))

    def undo(self, latest_turn=None, in_use=(), **params):
        return undoing.undo(self.recorder, UndoParams(**params), latest_turn, in_use)[0]


@pytest.fixture
def bare_project(tmp_path):
    """It has no folder yet."""
    return Project(tmp_path)


@pytest.fixture
def project(bare_project):
    repository(bare_project.root, FILES)
    return bare_project


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)
