"""The checkpoints that 0.2.0 stored: two turns, and an undo and a redo of the second."""

import json
import shutil
from pathlib import Path

import pytest

from tests.project.conftest import Project
from tests.support.repositories import contents, repository, write
from unstuck.errors import UnstuckError
from unstuck.project.vault import project_key


@pytest.fixture
def project(tmp_path):
    """A vault is named after its project's path, and git can't commit its empty folder."""
    project = Project(tmp_path)
    repository(project.root, {"a.txt": "one\n", ".gitignore": "data/\n"})
    write(project.root, {"a.txt": "one\ntwo\n", "new.txt": "draft\n", "data/x.csv": "rows\n"})
    for name in ("a.txt", "new.txt", "data/x.csv"):
        (project.root / name).chmod(0o644)
    shutil.copytree(Path(__file__).with_name("0.2.0") / "checkpoints", project.store.folder)
    (vault,) = project.store.folder.glob("*.git")
    (vault / "refs").mkdir(exist_ok=True)
    (vault / "root").write_text(str(project.root))
    vault.rename(vault.with_stem(project_key(project.root)))
    ledger = project.store.path("run1")
    ledger.write_text(json.dumps(json.loads(ledger.read_text()) | {"root": str(project.root)}))
    # As old as the turns, or the folder would seem to have changed since.
    project.sh("touch -t 202001010000 data")
    return project


def test_its_turns_are_shown_and_undone(project):
    assert [file.path for file in project.diff(all=True).files] == ["a.txt", "key", "new.txt"]
    assert [project.diff(task=n).files == project.diff(turn=n).files for n in (1, 2)] == [True] * 2
    assert project.undo(turn=1).done
    found = contents(project.root)
    assert found.keys() == {".gitignore", "a.txt", "key", "data", "data/x.csv"}
    assert (found["a.txt"][1], found["key"]) == (b"one\n", ("0o100600", b"secret\n"))


def test_an_ignored_file_that_they_lack_is_not_taken_for_the_turns_own(project):
    project.turns = project.tasks = 2
    project.turn("echo more >> data/x.csv; echo new > data/y.csv")
    assert project.undo(turn=1, force=True).done
    assert contents(project.root / "data") == {"x.csv": ("0o100644", b"rows\n")}


def test_an_ignored_folder_that_has_gone_stops_the_undo(project):
    project.sh("rm -r data")
    with pytest.raises(UnstuckError, match="all that is left of data/"):
        project.undo()
