import ctypes
import errno
import os
import resource
import signal
import sys

import pytest

from tests.support.repositories import contents, git, repository, write
from unstuck.errors import Code, UnstuckError
from unstuck.project import restoring

COMMIT = "git -c user.name=A -c user.email=a@example.com commit -qam"
CLONE_NEWUSER = 0x10000000


def refusal(project, code, **params):
    before = contents(project.root)
    with pytest.raises(UnstuckError) as caught:
        project.undo(**params)
    assert (caught.value.code, contents(project.root)) == (code, before)
    return str(caught.value)


def in_a_child(work):
    """Its exit status, or minus the signal that ended it."""
    if (pid := os.fork()) == 0:
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


@pytest.mark.parametrize(
    ("setup", "turn"),
    [
        ("echo draft > notes", "rm -r src notes"),
        ("true", "echo more >> a.txt; mkdir -p new/er; echo x > new/er/file"),
        ("true", "mv src lib"),
        ("true", "rm -r src; echo file > src"),
        ("true", "rm a.txt; mkdir -p a.txt/in a.txt/empty; echo x > a.txt/in/side"),
        ("true", "chmod +x a.txt"),
        ("echo k > key; chmod 600 key; chmod 750 a.txt; chmod 700 src", "rm -r key a.txt src"),
        ("chmod 600 a.txt; touch -t 202001010000 a.txt", "chmod 666 a.txt; touch a.txt"),
        ("ln -s a.txt link; ln -s /nowhere dangling; ln -s src dir", "rm link dangling dir"),
        ("ln -s a.txt link", "rm link; echo plain > link"),
        ("echo '* text eol=crlf' > .gitattributes; printf 'a\\r\\nb\\n\\0' > mix", "rm mix a.txt"),
        ("echo kept > kept.log; git add -f kept.log", "rm kept.log"),
        ("echo out/ >> .gitignore; mkdir out; echo k > out/k; git add -f out/k", "rm -r out"),
        ("echo mine > notes", "echo notes >> .gitignore; echo theirs > notes"),
        ("true", "rm -rf .git src"),
        ("true", "cd src; git init -q; rm b.txt"),
    ],
)
def test_a_turn_is_undone_exactly_and_can_be_redone(project, setup, turn):
    project.sh(setup)
    before = contents(project.root)
    project.turn(turn)
    project.sh("rm -rf src/.git")
    after = contents(project.root)
    assert project.undo().done
    assert contents(project.root) == before
    assert project.changes()[1].undone
    project.undo(redo=True)
    assert contents(project.root) == {k: v for k, v in after.items() if not k.endswith("/empty")}
    assert not project.changes()[1].undone


def test_odd_names(project):
    names = ["-rf", "a b", "new\nline", "t\tab", '"q"', "*", ":(top)x", "é日本", "b\\s", "git~1/x"]
    names += ["n" * 255, *(["latin\udce9"] if sys.platform == "linux" else [])]
    write(project.root, dict.fromkeys(names, "x\n"))
    before = contents(project.root)
    project.turn("rm -rf -- *")
    assert {file.path for file in project.diff().files} >= set(names)
    project.undo()
    assert contents(project.root) == before


def test_a_repository_with_no_commit(bare_project):
    repository(bare_project.root, {})
    bare_project.turn("echo x > first")
    bare_project.undo()
    assert contents(bare_project.root) == {}


def test_only_the_turns_files_are_touched(project):
    project.turn("echo agent > a.txt; echo x > run.log")
    project.sh("echo person > src/b.txt")
    assert [file.path for file in project.undo().files] == ["a.txt"]
    assert (project.root / "src/b.txt").read_text() == "person\n"
    assert (project.root / "run.log").exists()


def test_a_file_that_changed_since_stops_it_unless_forced_and_is_not_lost(project):
    project.turn("echo agent > a.txt; rm src/b.txt")
    project.sh("echo person > a.txt")
    assert "a.txt (has changed since)" in refusal(project, Code.CONFLICT)
    project.undo(force=True)
    assert (project.root / "a.txt").read_text() == "one\n"
    project.undo(redo=True)
    assert (project.root / "a.txt").read_text() == "person\n"


def test_a_change_between_two_turns_stops_it(project):
    project.turn("echo 1 >> a.txt")
    project.sh("echo person >> a.txt")
    project.turn("echo 2 >> a.txt")
    assert "between these turns" in refusal(project, Code.CONFLICT, turn=1)


def test_going_back_step_by_step_and_asking_twice(project):
    states = []
    for number in "123":
        states.append(contents(project.root))
        project.turn(f"echo {number} >> a.txt; touch {number}")
    project.undo()
    assert "undone already" in refusal(project, Code.NO_CHECKPOINT)
    assert contents(project.root) == states[2]
    assert project.undo(turn=1).title == "turns 1 to 2 of claude"
    assert contents(project.root) == states[0]
    assert project.diff(all=True).file_count == 0
    assert "turns 1 to 3" in refusal(project, Code.NO_CHECKPOINT, turn=9)


def test_it_does_only_what_was_shown(project):
    project.turn("rm a.txt")
    shown = project.undo(dry_run=True)
    project.turn("rm src/b.txt")
    refusal(project, Code.CONFLICT, turn=1, plan_id=shown.plan_id)


def test_going_back_to_before_a_held_call(project):
    start = contents(project.root)
    project.begin()
    project.sh("echo work > new.txt")
    project.recorder.prepare()
    project.recorder.note_approval()
    at_call = contents(project.root)
    project.sh("rm -r new.txt src")
    project.recorder.end()
    project.undo(held=True)
    assert contents(project.root) == at_call
    project.undo()
    assert contents(project.root) == start


@pytest.mark.parametrize("in_turn", [True, False])
def test_nothing_is_written_through_a_link(project, tmp_path, in_turn):
    write(tmp_path / "outside", {"b.txt": "theirs", "a.txt": "theirs"})
    outside = contents(tmp_path / "outside")
    links = "ln -s ../outside src; ln -s ../outside/a.txt a.txt"
    project.turn(f"rm -r src a.txt; {links if in_turn else 'true'}")
    if not in_turn:
        project.sh(links)
        assert "behind src" in refusal(project, Code.CONFLICT)
    project.undo(force=True)
    assert contents(tmp_path / "outside") == outside
    assert (project.root / "a.txt").read_text() == "one\n"
    assert (project.root / "src").is_symlink() != in_turn


@pytest.mark.parametrize(
    ("setup", "turn", "name"),
    [
        ("echo secret > x.log", "echo > .gitignore", "x.log"),
        ("echo d/ > .gitignore; mkdir d; echo secret > d/f", "echo > .gitignore", "d/f"),
        ("head -c 2000000 /dev/zero > big", "echo small > big", "big"),
        ("git worktree add -q in", "rm in/.git", "in/a.txt"),
    ],
)
def test_a_file_that_was_not_saved_is_never_deleted_as_new(project, setup, turn, name):
    project.bound(ignored_files=0)
    project.sh(setup)
    project.turn(turn)
    assert name in " ".join(project.undo(force=True).notices)
    assert (project.root / name).exists()


def test_a_file_too_large_to_save_is_never_overwritten(project):
    assert "a.txt (over 1 MiB)" in project.turn("head -c 2000000 /dev/zero > a.txt").left_out
    assert project.diff().patch == ""
    assert [file.blocked for file in project.undo(force=True).files] == [True]
    assert (project.root / "a.txt").stat().st_size == 2000000


@pytest.mark.parametrize("folder", ["new", "src", "src/deep", "."])
def test_what_is_too_much_for_the_store_stays_and_the_rest_is_undone(project, folder):
    project.bound(total_bytes=2 * 1024 * 1024)
    before = contents(project.root)
    fill = f"for n in 1 2 3 4; do head -c 900000 /dev/zero > {folder}/$n.bin; done"
    project.turn(f"rm a.txt src/deep/c.txt; echo x > small; mkdir -p {folder}; {fill}")
    assert [file.path for file in project.diff().files] == ["a.txt", "small", "src/deep/c.txt"]
    assert "too much for `checkpointStoreMb`" in " ".join(project.undo().notices)
    now = contents(project.root)
    assert before.items() <= now.items()
    assert ("small" in now, sum(name.endswith(".bin") for name in now)) == (False, 4)


def test_a_redo_takes_away_a_file_that_came_back_as_an_ignored_one(project):
    project.sh("echo > .gitignore; echo x > x.log")
    project.turn("rm x.log")
    project.sh("echo '*.log' > .gitignore")
    project.undo()
    project.undo(redo=True)
    assert not (project.root / "x.log").exists()


def test_commits_stay_and_are_named(project):
    project.turn(f"echo more >> a.txt; {COMMIT} 'Add more'")
    log = git(project.root, "log", "--all")
    assert "Add more" in project.undo().notices[0]
    assert git(project.root, "log", "--all") == log


@pytest.mark.parametrize("then", ["undo", "redo", "both"])
def test_a_kill_in_the_middle_leaves_whole_files_and_both_ways_open(project, then):
    before = contents(project.root)
    project.turn("rm -r src; echo changed > a.txt; touch new")
    after = contents(project.root)

    def die_at_the_second_file():
        replace = os.replace

        def dying(draft, name, **folders):
            if name == "b.txt":
                os.kill(os.getpid(), signal.SIGKILL)
            replace(draft, name, **folders)

        os.replace = dying
        project.undo()

    assert in_a_child(die_at_the_second_file) == -signal.SIGKILL
    assert (project.root / "a.txt").read_text() == "one\n"
    assert not (project.root / "src/b.txt").exists()
    if then != "redo":
        project.undo()
        assert contents(project.root) == before
    if then != "undo":
        project.undo(redo=True)
        assert contents(project.root) == after


def test_a_full_disk_stops_it_between_files_and_it_can_be_finished(project, monkeypatch):
    before = contents(project.root)
    project.turn("echo changed | tee a.txt src/b.txt")

    def no_room(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(restoring.os, "fchmod", no_room)
        assert "a.txt: No space left" in refusal(project, Code.BAD_FILE)
    project.undo()
    assert contents(project.root) == before


def test_with_no_room_to_save_the_present_nothing_is_touched(project):
    project.turn("rm a.txt")

    def undo_with_no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        refusal(project, Code.BAD_FILE)

    assert in_a_child(undo_with_no_room) == 0
    assert project.undo().done


def test_what_a_forced_redo_overwrote_comes_back(project):
    project.turn("echo theirs > a.txt; rm src/b.txt")
    project.undo()
    project.sh("echo mine > a.txt")
    mine = contents(project.root)
    refusal(project, Code.CONFLICT, redo=True)
    plan = project.undo(redo=True, force=True)
    assert "An undo of turn 1 brings back what is overwritten" in plan.notices
    theirs = contents(project.root)
    project.undo(turn=1)
    assert contents(project.root) == mine
    assert project.changes()[1].undone
    project.undo(redo=True)
    assert contents(project.root) == theirs


def test_a_folder_that_somebody_stands_in_stays(project):
    project.sh("mkdir -p apps/new")
    project.turn("mkdir apps/new/src; echo x > apps/new/src/main")
    project.undo(in_use=[project.root / "apps/new", project.state])
    assert list((project.root / "apps/new").iterdir()) == []


def test_turns_that_were_not_recorded_are_named(project):
    project.turn("echo 1 > first")
    project.turns += 1
    project.turn("echo 3 > third")
    assert "Turns with no checkpoint are left out: 2" in project.diff(all=True).notices
    assert "Turns with no checkpoint are left out: 2, 4" in project.undo(4, turn=1).notices


@pytest.fixture
def without_privilege():
    """Runs something where permissions count, which they don't for root."""

    def run(work):
        def dropped():
            if os.geteuid() == 0:
                # In a namespace that maps no user, root has no capability over these files.
                assert ctypes.CDLL(None).unshare(CLONE_NEWUSER) == 0
            work()

        return in_a_child(dropped)

    if run(lambda: None):
        pytest.skip("root's privileges can't be dropped here")
    return run


@pytest.mark.parametrize("mode", ["000", "444"])
def test_files_that_a_turn_made_readable_are_not_deleted(project, without_privilege, mode):
    project.sh(f"mkdir locked; echo mine > locked/file; chmod {mode} locked")
    assert without_privilege(lambda: project.turn("chmod 755 locked; echo x > new")) == 0
    plan = project.undo()
    assert [file.path for file in plan.files] == ["new"]
    assert "locked/file (unreadable)" in plan.notices[-2]
