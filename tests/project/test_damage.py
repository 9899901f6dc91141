"""What is told of a task beyond its diff: its damage, and what it did with git."""

import pytest
from attrs import evolve

from tests.support.repositories import contents, repository, write
from unstuck.agents.checkpoints.aftermath import Aftermaths
from unstuck.project.vault import MEGABYTE

GIT = "git -c user.name=A -c user.email=a@example.com"
LOST = "It lost what no checkpoint holds:"


@pytest.fixture
def project(bare_project):
    files = {f"src/{n}.py": f"print({n})\n" for n in range(6)}
    repository(bare_project.root, files | {"a.txt": "one\n", ".gitignore": "data\ndist\n*.log\n"})
    large = b"x" * (MEGABYTE + 1)
    unsaved = {"data/big": large, "big.log": large, "dist/a.js": "x", "node_modules/a/b": "x"}
    write(bare_project.root, unsaved)
    return bare_project


def aftermath(project):
    aftermaths = Aftermaths()
    aftermaths.ledger = project.store.get("run1")
    return aftermaths.by_task(project.turns)[project.tasks]


@pytest.mark.parametrize(
    ("turn", "damage"),
    [
        ("rm -r src", "It deleted 6 of the project's 8 files"),
        ("for f in src/*; do : > $f; done", "It deleted or emptied 6 of the project's 8 files"),
        ("rm -r data", f"{LOST} data/big (ignored)"),
        ("cp a.txt data/big", f"{LOST} data/big (ignored)"),
        ("rm -rf .git", f"{LOST} .git (git's history)"),
        ("rm src/1.py src/2.py; rm -r dist node_modules big.log", None),
        ("mv src lib; mv data datasets", None),
        ("echo more >> data/big", None),
    ],
)
def test_damage(project, turn, damage):
    project.turn(turn)
    assert aftermath(project).damage == damage


def test_a_deleted_ignored_file_is_named_though_it_is_no_damage(project):
    write(project.root, {"data/small": "rows"})
    project.turn("rm data/small")
    assert aftermath(project).damage is None
    assert project.changes()[1].notices == (
        "Deleted, and only in a checkpoint: data/small (ignored)",
    )


def test_a_resumed_run_tells_only_of_the_turn_that_the_last_one_left_open(project):
    project.turn("rm -r data")
    project.begin()
    project.sh("rm -r src")
    blank = evolve(project.recorder.blank, runs=("run1", "run2"))
    aftermaths = Aftermaths()
    aftermaths.ledger = evolve(project.recorder, blank=blank).end(late=True).ledger
    assert [(task, bool(it.damage)) for task, it in aftermaths.by_task(2).items()] == [(2, True)]


def test_a_worktree_that_goes_is_not_this_projects_loss(project):
    project.sh("git worktree add -q data/other")
    project.turn("git worktree remove data/other")
    assert aftermath(project).damage is None


def test_the_turns_of_a_task_add_up_and_an_undo_takes_the_damage_back(project):
    project.turn("rm src/[012].py")
    project.turn("rm src/[345].py", follows_up=True)
    assert aftermath(project).command == "unstuck undo claude --task 1"
    assert "deleted 6 of" in aftermath(project).damage
    project.undo()
    assert aftermath(project).damage is None


def test_a_project_whose_folder_has_gone(project):
    before = contents(project.root / "src")
    project.turn("rm -rf ../shop")
    told = aftermath(project)
    assert "deleted 8 of the project's 8 files" in told.damage and "data/big" in told.damage
    assert told.command.startswith(f"mkdir {project.root} && unstuck undo")
    project.root.mkdir()
    project.undo()
    assert contents(project.root / "src") == before


@pytest.mark.parametrize(
    ("setup", "turn", "commits", "told"),
    [
        (":", f"echo 2 >> a.txt; {GIT} commit -qam Two", 1, None),
        (":", "echo 2 >> a.txt; echo 1 > data/new", 0, "It left 1 file uncommitted"),
        ("echo 2 >> a.txt", "git checkout .", 0, "It took away uncommitted work in a.txt"),
        ("echo 2 >> a.txt", f"{GIT} stash -q", 0, "It made a stash: "),
        (f"{GIT} commit -q --allow-empty -m 2", "git reset -q HEAD~", 0, "HEAD moved from "),
        (
            f"git checkout -qb old; GIT_COMMITTER_DATE=2020-01-01T00:00 {GIT} commit -q "
            "--allow-empty -m Old; git checkout -q main",
            "git checkout -q old",
            0,
            "HEAD moved from main to old",
        ),
    ],
)
def test_what_it_did_with_git(project, setup, turn, commits, told):
    project.sh(setup)
    project.turn(turn)
    git = aftermath(project).git
    assert git.startswith(told) if told else git is None
    assert len(project.changes()[1].commits) == commits
