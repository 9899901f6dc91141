"""A task of several turns is shown and taken back as one."""

import pytest

from tests.support.repositories import contents
from unstuck.errors import UnstuckError
from unstuck.store.checkpoints import task_changes


@pytest.fixture
def night(project):
    project.turn("echo more >> a.txt; echo draft > draft")
    project.turn("echo most >> a.txt; rm draft; echo new > new", follows_up=True)
    return project


def test_its_diff_and_its_figures_are_the_net_of_its_turns(night):
    diff = night.diff()
    assert (diff.title, diff.notices) == ("task 1 of claude", ())
    assert [file.path for file in diff.files] == ["a.txt", "new"]
    changes = task_changes(night.store.get("run1"), 1)
    assert (changes.files, changes.added, changes.removed) == (2, 3, 0)
    assert (night.diff(turn=2).title, night.diff(turn=2).file_count) == ("turn 2 of claude", 3)


def test_an_undo_goes_back_to_before_its_first_turn(night):
    after_the_first = contents(night.root)
    night.turn("rm -r src")
    assert night.undo(task=2).title == "task 2 of claude"
    assert contents(night.root) == after_the_first
    night.undo(turn=2)
    assert night.diff(task=1).notices == ("Turn 2 has been undone",)
    night.undo(task=1)
    assert (night.root / "a.txt").read_text() == "one\n"
    assert task_changes(night.store.get("run1"), 1).undone
    with pytest.raises(UnstuckError, match="Task 3 has no checkpoint; there are some for tasks 1"):
        night.undo(task=3)


def test_held_goes_back_to_its_last_held_call_in_whichever_turn(project):
    project.begin()
    project.sh("echo kept > kept")
    project.recorder.prepare()
    project.recorder.note_approval()
    project.sh("rm a.txt")
    project.recorder.end()
    project.turn("echo new > new", follows_up=True)
    assert [file.path for file in project.undo(held=True).files] == ["a.txt", "new"]


def test_a_first_turn_with_no_checkpoint_is_named(project):
    project.turns = project.tasks = 1
    project.turn("rm a.txt", follows_up=True)
    notice = "Turns with no checkpoint are left out: 1"
    assert notice in project.diff().notices and notice in project.undo().notices
