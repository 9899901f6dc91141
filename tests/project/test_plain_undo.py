"""Without force, an undo takes only what the turn alone made, from nothing that is gone."""

import time

import pytest
from attrs import evolve

from tests.project.test_undo import refusal
from tests.support.client import until
from tests.support.repositories import contents, repository, write
from unstuck.errors import Code, FileError
from unstuck.process.birth import birth_ms
from unstuck.project import inventory
from unstuck.project.arrivals import FILE_CLOCK_MS

GIT = "git -c user.name=A -c user.email=a@example.com"
IGNORED = ("*.log", "data/", "/app/.env", "__pycache__/", "dist/", "*.db-*")


def let_the_file_clock_pass():
    moment = time.time() + FILE_CLOCK_MS / 1000
    until(lambda: time.time() > moment)


@pytest.fixture
def project(bare_project):
    tracked = {"a.txt": "one\n", "app/main.py": "print()\n", ".gitignore": "\n".join(IGNORED)}
    repository(bare_project.root, tracked)
    unsaved = {
        "notes.log": "my notes\n",
        "data/in/x.csv": "x rows\n",
        "data/y.csv": "other rows\n",
        "app/.env": "KEY=secret\n",
        "app/__pycache__/main.pyc": "compiled\n",
        "dist/main-1.js": "bundle\n",
        "../downloads/paper": "a paper\n",
    }
    write(bare_project.root, unsaved)
    # These stand for ignored files that are past the bounds.
    bare_project.bound(ignored_files=0)
    let_the_file_clock_pass()
    return bare_project


def only_force_takes_it(project, named, **params):
    found = contents(project.root)
    assert named in refusal(project, Code.CONFLICT, **params)
    assert project.undo(force=True, **params).done
    project.undo(redo=True)
    assert contents(project.root) == found


@pytest.mark.parametrize(
    ("setup", "turn", "named"),
    [
        (":", "mv data datasets", "data/"),
        (":", "mv data/in/x.csv .", "data/in/x.csv"),
        (":", "git mv app server", "app/.env"),
        (":", "tar czf x.tgz data/in; rm data/in/x.csv; echo new > data/in/z.csv", "x.csv"),
        (":", "cat notes.log >> a.txt; rm notes.log", "notes.log"),
        (":", "sort notes.log > a.txt; : > notes.log", "notes.log"),
        (":", "cp app/.env backup; echo KEY=a-longer-secret > app/.env", "app/.env"),
        (":", "sed 's/=/: /' app/.env > a.yml; echo KEY=see-the-yml > app/.env", "app/.env"),
        (":", "cp -r dist release; rm -r dist", "dist/main-1.js"),
        (":", "cat dist/main-1.js >> a.txt; rm -r dist", "dist/main-1.js"),
        (":", "cp dist/main-1.js a.txt; echo again > dist/main-1.js", "dist/main-1.js"),
        ("echo notes > dist/mine", "tr a-z A-Z < dist/mine > loud; rm dist/mine", "dist/mine"),
        (":", "tar czf old.tgz data; echo many more new rows > data/y.csv", "data/y.csv"),
        (":", "tar czf site.tgz dist; rm -r dist", "dist/"),
        ("head -c 2000000 /dev/zero > dump", "gzip dump", "dump"),
        ("git init -q data; echo work > data/f", "cat data/f > f; rm data/f", "data/f"),
        (f"echo wip >> a.txt; {GIT} stash -q", f"{GIT} stash pop", "stash"),
        ("git init -q lib", "tar czf lib.tgz lib; rm -rf lib", "lib/.git"),
        (":", "tar czf history.tgz .git; rm -rf .git", ".git"),
        (":", "mv ../downloads/paper .", "paper (is older than the turn"),
        (":", "mv ../downloads/paper a.txt", "a.txt (is older than the turn"),
        (":", "mv app/__pycache__/main.pyc kept", "kept (is older than the turn"),
    ],
)
def test_what_may_be_the_only_copy_stays(project, setup, turn, named):
    project.sh(setup)
    project.turn(turn)
    only_force_takes_it(project, named)
    assert named in refusal(project, Code.CONFLICT)


@pytest.mark.parametrize(
    "turn",
    [
        "rm -r app/__pycache__",
        "echo again > app/__pycache__/main.pyc",
        "rm -r dist; mkdir dist; echo b > dist/main-2.js",
        "echo more >> notes.log; echo new > data/z.csv",
        "rm -r dist; echo abcdef > of-the-same-size",
        "echo MORE=1 >> app/.env",
        "echo the output of another run > notes.log",
        "printf 'a database page\\0' > data/y.csv",
        "mv notes.log older.log",
        "cp data/y.csv copy.csv",
        "git mv app/main.py moved.py; echo 1 >> moved.py",
        "printf '\\0' > image; echo more >> notes.log",
    ],
)
def test_an_ordinary_turn_needs_no_force(project, turn):
    project.turn(f"echo two >> a.txt; echo fresh > new.txt; {turn}")
    assert project.undo().done
    assert (project.root / "a.txt").read_text() == "one\n"
    assert not (project.root / "new.txt").exists()


def test_a_folder_that_is_no_project_is_not_saved_or_undone(project):
    project.turn("echo ticket > download")
    project.recorder = evolve(
        project.recorder, env={**project.recorder.env, "HOME": str(project.root)}
    )
    with pytest.raises(FileError, match="holds your home"):
        project.undo(force=True)
    assert project.diff().file_count == 1


def test_a_state_folder_in_the_project_is_nobodys_work(project):
    project.recorder = evolve(project.recorder, state_folder=project.root / "state")
    write(project.root, {"state/agents/gone.json": "{}"})
    project.turn("echo two >> a.txt; rm -r state/agents")
    assert project.undo().done


def test_bringing_files_back_needs_no_force_whatever_else_is_gone(project):
    project.turn("rm -r data a.txt; mv app/main.py .")
    assert project.undo().file_count == 3


def test_a_file_from_outside_that_was_then_edited_stays(project):
    if birth_ms(project.root, project.root.stat()) is None:
        pytest.skip("this file system keeps no birth times")
    project.turn("mv ../downloads/paper .; echo a remark >> paper")
    only_force_takes_it(project, "paper")


@pytest.mark.parametrize(
    ("turn", "later", "named"),
    [
        ("cp data/y.csv copy", "rm data/y.csv", "data/y.csv"),
        ("sed 's/ /, /' data/y.csv > rows", "rm data/y.csv", "data/y.csv"),
        ("sed 's/^/- /' a.txt > a.md", "rm a.txt", "a.txt"),
        ("cp a.txt copy", "echo other > a.txt", "a.txt"),
        ("tar czf app.tgz app/main.py", "rm app/main.py", "app/main.py"),
    ],
)
def test_a_copy_stays_once_its_original_has_gone(project, turn, later, named):
    project.turn(turn)
    project.sh(later)
    only_force_takes_it(project, named)


@pytest.mark.parametrize(
    ("first", "between"), [("mv notes.log notes", ":"), ("echo a > notes", "echo mine >> notes")]
)
def test_what_a_later_turn_moved_on_stays(project, first, between):
    project.turn(first)
    project.sh(between)
    project.turn("gzip notes")
    only_force_takes_it(project, "notes.gz", turn=1)


def test_a_folder_with_too_many_files_to_list_counts_once_it_changes(project, monkeypatch):
    monkeypatch.setattr(inventory, "ENTRIES", 0)
    project.turn("echo two >> a.txt")
    assert project.undo().done
    project.turn("cat data/in/x.csv >> a.txt; rm data/in/x.csv")
    only_force_takes_it(project, "data/")


@pytest.mark.parametrize("resumed", [False, True])
def test_edits_after_a_crash_stay(project, resumed):
    project.begin()
    project.sh("echo agent >> a.txt; echo person > mine")
    if resumed:
        project.recorder.end(late=True)
    only_force_takes_it(project, "whose end was not seen")


def test_the_files_of_an_agent_that_worked_meanwhile_stay(project):
    other = evolve(project.recorder.blank, name="codex", runs=("run2",))
    other = evolve(project.recorder, blank=other)
    other.prepare()
    other.begin(1, 1, prepared=True)
    project.turn("echo theirs > b.txt")
    other.end()
    only_force_takes_it(project, "b.txt (may be the work of codex)")

    other.prepare()
    other.begin(2, 2, prepared=True)
    let_the_file_clock_pass()
    project.turn("echo after its crash > c.txt")
    assert project.undo().done
