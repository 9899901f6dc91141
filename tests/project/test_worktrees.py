import shutil
from pathlib import Path

import pytest

from tests.support.repositories import git, repository, write
from unstuck.errors import UnstuckError
from unstuck.project.linked import making
from unstuck.project.worktree import find_worktree


def provide(project, name="fix", below=""):
    return Path(making.provide(str(project.root / below), name, project.recorder.env))


def remove(project, path):
    making.remove(find_worktree(str(path), {}), project.recorder.env)


def test_it_is_made_beside_the_checkout_and_reused(project):
    path = provide(project)
    assert path == project.root.with_name("shop.worktrees") / "fix"
    assert find_worktree(str(path), {}).describe().branch == "fix"
    write(path, {"draft": "work"})
    assert provide(project, below="src") == path / "src"
    assert Path(making.provide(str(path), "fix", project.recorder.env)) == path
    assert (path / "draft").exists()
    assert git(project.root, "status", "--porcelain") == b""


def test_one_that_was_deleted_by_hand_comes_back_with_its_branch(project):
    path = provide(project, "feature/x")
    git(path, "commit", "--allow-empty", "-m", "Work")
    shutil.rmtree(path)
    assert b"Work" in git(provide(project, "feature/x"), "log")


@pytest.mark.parametrize("name", ["", "..", "../up", "/abs", "-b", "a b", "a/../b", "@", "x" * 101])
def test_bad_names(project, name):
    with pytest.raises(UnstuckError, match="branch's name"):
        provide(project, name)


def test_what_stands_in_the_way_is_named(bare_project):
    bare_project.root.mkdir()
    with pytest.raises(UnstuckError, match="not in a git repository"):
        provide(bare_project)
    repository(bare_project.root, {})
    with pytest.raises(UnstuckError, match="no commit"):
        provide(bare_project)
    repository(bare_project.root, {"a": "a"})
    with pytest.raises(UnstuckError, match="already"):
        provide(bare_project, "main")
    write(bare_project.root.with_name("shop.worktrees"), {"fix/theirs": "x"})
    with pytest.raises(UnstuckError, match="no worktree of this repository"):
        provide(bare_project)


def test_only_a_clean_and_merged_one_is_removed(project):
    path = provide(project)
    git(path, "config", "status.showUntrackedFiles", "no")
    write(path, {"new": "work", "run.log": ""})
    with pytest.raises(UnstuckError, match="not committed"):
        remove(project, path)
    git(path, "add", "new")
    git(path, "commit", "-m", "Work")
    with pytest.raises(UnstuckError, match="has commits"):
        remove(project, path)
    git(project.root, "merge", "fix")
    assert making.examine(find_worktree(str(path), {}), project.recorder.env).ignored == (
        "run.log",
    )
    remove(project, path)
    assert not path.parent.exists()
    assert git(project.root, "branch") == b"* main\n"


def test_a_persons_own_worktree_is_never_removed(project, tmp_path):
    git(project.root, "worktree", "add", tmp_path / "own")
    for path in (tmp_path / "own", project.root):
        with pytest.raises(UnstuckError, match="made no worktree"):
            remove(project, path)
