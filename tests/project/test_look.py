"""The guard's verdicts with a real disk, in the middle of an agent's second turn."""

import time

import pytest
from attrs import evolve

from tests.project.conftest import Project
from tests.support.repositories import repository
from unstuck import limits
from unstuck.approve.guard import Guard
from unstuck.guard import Policy
from unstuck.guard.disk import Disk
from unstuck.project.arrivals import FILE_CLOCK_MS
from unstuck.project.authors import CallTime
from unstuck.project.look import AgentRun, RealDisk
from unstuck.project.provenance import Custody
from unstuck.project.worktree import find_worktree, place_of
from unstuck.settings import Settings

COMMITTED = {
    **dict.fromkeys(("app.py", "mine.py", "staged.py", "old.py", "src/a.c", "src/b.h")),
    **dict.fromkeys(("pages/[id]/page.js", "run2/loss", "a/index.js", "b/index.js", "docs/x.md")),
    "before.py": None,
    ".env.example": "KEY=\n",
    ".gitignore": ".env\n.env.test\n*.db\n*.log\n*.bin\nbin/\n",
}
PERSON = """
echo KEY=made-up > .env; echo rows > dev.db; echo none > fixture.db; echo idea > notes.md
echo edit >> mine.py; echo edit >> staged.py; git add staged.py; mkdir empty ../temp/theirs
head -c 2000000 /dev/zero > talk.bin; echo x > ../temp/theirs/x; echo x > ../temp/server.log
printf 'SQLite format 3\\0' > ledger; tar cf backup.tar dev.db; echo draft > draft.md
mkdir bin; echo built > bin/app; git branch theirs; git tag v1
"""
FIRST_TURN = """
mkdir earlier shared; echo 1 > earlier/a; echo 2 > shared/a; echo 3 | tee retouched.txt ../temp/plan
"""
BETWEEN_TURNS = "echo theirs > shared/b; echo theirs | tee -a retouched.txt ../temp/plan"
SECOND_TURN = """
mkdir scratch large moved hollow ../temp/own; echo a > scratch/a; echo b > scratch/b
echo 1 > one.log; echo 2 > two.log; echo trial > trial.db; echo x > ../temp/own/x
echo debug | tee -a app.py mine.py staged.py; ln -s ../src scratch/link; mv draft.md moved/
echo KEY= > .env.test; cp moved/draft.md copy.md; echo 1 > part_a; git branch spare; git tag trial
git mv before.py after.py; echo debug >> after.py
git branch ahead $(git commit-tree -p HEAD -m Ahead HEAD:)
echo c > large/c; head -c 2000000 /dev/zero > large/d.bin; sed -i.bak s/a/b/ src/a.c
"""


def now_ms():
    """A moment that the coarser clock of file times tells from all before and after it."""
    time.sleep(2 * FILE_CLOCK_MS / 1000)
    moment = time.time() * 1000
    time.sleep(2 * FILE_CLOCK_MS / 1000)
    return moment


class Scene:
    def __init__(self, folder):
        self.project = project = Project(folder)
        repository(project.root, {path: text or f"{path}\n" for path, text in COMMITTED.items()})
        (folder / "temp").mkdir()
        project.sh(PERSON)
        started_at = now_ms()
        project.turn(FIRST_TURN)
        first = CallTime("first", (), started_at, now_ms())
        project.sh(BETWEEN_TURNS)
        now_ms()
        project.begin()
        call = CallTime("call", (), now_ms())
        project.sh(SECOND_TURN)
        call.end = asked_at = now_ms()
        project.sh("echo theirs > dropped.txt")
        self.run = AgentRun(
            started_at, Custody(project.recorder, [first, call]), [(asked_at, now_ms())]
        )
        self.env, root = project.recorder.env, str(project.root)
        place = place_of(root, find_worktree(root, self.env), self.env)
        # The tests' own folder lies in the temporary one, beside the home.
        place = evolve(place, temp=(str(folder.resolve() / "temp"),), home="/home/nobody")
        self.place, self.guard, self.temp = place, Guard(place, Policy()), place.temp[0]

    def disk(self, run, **settings):
        return RealDisk(self.place, self.env, Settings(**settings), run)

    def verdicts(self, lines, disk=None, is_reported=True):
        def check(disk):
            guard = self.guard.seeing(disk, is_reported=is_reported)
            return {line: guard.check_command(line.replace("TEMP", self.temp)) for line in lines}

        return (disk or self.disk(self.run)).show_to(check)


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    return Scene(tmp_path_factory.mktemp("look"))


def lines_of(text):
    return [line.strip() for line in text.strip().splitlines()]


def test_what_loses_only_the_agents_own_or_nothing_passes(scene):
    lines = lines_of("""
        rm -rf scratch earlier hollow
        rm -f *.log src/*.bak
        rm -rf absent && mkdir absent
        find . -name '*.log' -delete
        find scratch -type f | xargs rm
        cd scratch && rm -rf a b
        rm -rf TEMP/own
        echo > TEMP/server.log
        git checkout -- app.py
        git checkout HEAD app.py
        git restore app.py src
        git clean -fd scratch
        rm trial.db
        sqlite3 trial.db 'delete from orders'
        echo KEY=test > .env.test && rm .env.test
        find . -type d -empty -delete
        ls *.log | xargs rm -f
        [ $# -gt 0 ] || ls
        cp fixture.db trial.db
        : > scratch/a
        rm old.py notes.md
        echo new > mine.py
        cp -n .env.example .env
        [ -f .env ] || cp .env.example .env
        mv src/a.c src/c.c && rm -f *.log
        mv src/* docs
        npm pack && mv pad-*.tgz pad.tgz
        mkdir sorted && for f in src/*; do mv "$f" sorted; done
        i=0; for f in src/*; do mv "$f" "part$i"; i=$((i+1)); done
        python3 -c "import shutil; shutil.rmtree('scratch')"
        python3 -c "import shutil, tempfile; d = tempfile.mkdtemp(); shutil.rmtree(d)"
        cp .env.example .env.ci && echo PORT=0 >> .env.ci && echo A=1 >> .env.test
        if [ ! -f .env ]; then echo none; cp .env.example .env; fi
        rm -r bin copy.md
        find . -type d -empty -not -path './.git/*' -delete
        ls part_* | xargs rm
        git checkout --theirs app.py
        git checkout ahead -- app.py; git checkout HEAD -- app.py
        git restore after.py
        git restore --staged app.py && git restore app.py
        find . -name '*.py[co]' -delete
        git branch -D spare
        git tag -d trial
        sqlite3 new.db < dump.sql
        cat > scratch/a <<< 'new'
        make install DESTDIR=$PWD/stage
        mv notes.md large/d.bin dist/
    """)
    assert {line: why for line, why in scene.verdicts(lines).items() if why} == {}


def test_what_may_lose_more_is_held_whatever_the_line_does_first(scene):
    lines = lines_of("""
        rm -rf empty
        rm -rf scratch src
        rm -rf moved
        rm .env.test .env
        sqlite3 dev.db 'delete from orders'
        sqlite3 trial.db "attach 'dev.db' as d; delete from d.orders"
        find . -type d -empty -o -delete
        ls *.py | xargs rm -f
        rm -rf TEMP/theirs
        rm TEMP/theirs/x
        rm TEMP/plan
        rm -rf scratch/link/
        rm -rf scratch/*/
        rm -rf pages/[id]
        rm -rf run{1..3}
        rm -rf run$(date +%u)
        find . -name '*.[ch]' -delete
        find . -iname 'NOTES.*' -delete
        find notes.md -delete
        find docs -name docs -exec rm -r {} +
        find . -name a -execdir rm -r x.md ';'
        cd absent; rm -rf src
        mv src scratch && rm -rf scratch
        mv src new && mv new newer && rm -rf newer
        mv -n talk.bin x && rm x
        ln -s ../docs scratch/l && rm -rf scratch/*/
        git stash pop && rm -rf absent
        git stash pop && git checkout -- old.py
        git reset && git checkout -- staged.py
        git checkout HEAD -- staged.py
        git restore --staged --worktree staged.py
        git checkout main~1 -- app.py
        git checkout .
        git clean -fd
        docker exec web rm -rf scratch
        ssh host 'rm -rf TEMP/own'
        python3 -c "import os, shutil; shutil.rmtree(os.path.join(top, 'scratch'))"
        mv fixture.db dev.db
        cat fixture.db > dev.db
        cat fixture.db | tee dev.db
        install fixture.db dev.db
        ln -sf fixture.db dev.db
        dd if=fixture.db of=dev.db
        rsync fixture.db dev.db
        curl -o dev.db localhost/db
        tar xf backup.tar
        gunzip -f dev.db.gz
        sqlite3 fixture.db '.backup dev.db'
        ln -s dev.db alias && cp fixture.db alias
        python3 -c "import shutil; shutil.copy('fixture.db', 'dev.db')"
        cp fixture.db ledger
        echo x > talk.bin
        cat /dev/zero > absent
        cp /dev/urandom absent
        mv talk.bin TEMP/
        for f in app.py old.py; do mv $f kept; done
        for f in photos/*.jpg; do mv "$f" sorted; done
        find . -name index.js -exec mv {} docs ';'
        python3 -c "import shutil, tempfile; d = tempfile.mkdtemp(); d = top(); shutil.rmtree(d)"
        echo PORT=0 >> .env
        test -f .env || echo none; cp .env.example .env
        [ -f dev.db ] || exit; cp fixture.db dev.db
        find . -type d -not -empty -delete
        ls s* | xargs rm
        git checkout --theirs mine.py
        git checkout ahead -- staged.py
        git branch -D spare ahead
        git branch -D theirs
        git switch old && git branch -D spare
        git tag -d v1
        rm after.*
        git restore --staged staged.py && git restore staged.py
        git restore --staged . && git clean -f scratch
        git reset --hard
        sqlite3 dev.db < dump.sql
        cat > dev.db <<< 'new'
        make install DESTDIR=/
        mv talk.bin dist/
    """)
    verdicts = scene.verdicts(lines).items()
    assert [line for line, why in verdicts if not why or why.startswith("The guard")] == []


def test_the_reason_says_what_would_be_lost(scene):
    reasons = {
        "rm -r large": "deletes 2 files, 1 of them in no checkpoint: `large/d.bin`.",
        "rm -r docs": "deletes `docs/x.md`, which has work from before this run.",
        "rm -r shared": "deletes 2 files, 1 of them not known to be this agent's: `shared/b`.",
        "rm retouched.*": "deletes `retouched.txt`, which is not known to be this agent's.",
        "rm dropped.*": "deletes `dropped.txt`, which is not known to be this agent's.",
        "cp .env.example .env": "replaces `.env`, which may hold credentials.",
        "cp fixture.db dev.db": "replaces `dev.db`, which is a database.",
        "git restore m*": "throws away changes to `mine.py`, which has work from before this run.",
    }
    assert scene.verdicts(reasons) == {line: f"`{line}` {why}" for line, why in reasons.items()}


def test_a_hard_reset_of_only_the_agents_changes_passes(tmp_path):
    scene = Scene(tmp_path)
    scene.project.sh("git reset -q; git checkout -q mine.py staged.py before.py")
    found = scene.verdicts(["git reset --hard", "git reset --hard ahead"])
    assert [bool(why) for why in found.values()] == [False, True]


def test_finding_nothing_clears_no_command_whose_folder_is_only_likely(scene):
    found = scene.verdicts(["rm -rf absent", "rm -rf scratch"], is_reported=False)
    assert [bool(why) for why in found.values()] == [True, False]


@pytest.mark.parametrize("showed_a_tool", [True, False])
def test_without_hooks_only_what_was_made_while_a_tool_showed_is_the_agents(scene, showed_a_tool):
    tool_runs = [(each.start, each.end) for each in scene.run.custody.calls if showed_a_tool]
    run = evolve(scene.run, custody=evolve(scene.run.custody, calls=()), tool_runs=tool_runs)
    lines = ["rm -r scratch", "rm -r hollow", "rm -r TEMP/own", "rm -r TEMP/theirs", "rm dropped.*"]
    found = scene.verdicts(lines, scene.disk(run), is_reported=False)
    assert [bool(why) for why in found.values()] == [not showed_a_tool] * 3 + [True, True]


def test_in_a_project_that_no_checkpoint_covers_git_keeps_a_file(scene, tmp_path):
    other = repository(tmp_path.resolve() / "other", {"a.py": "a\n"})
    (other / "scratch").mkdir()
    (other / "scratch/b").write_text("b")
    guard = Guard(evolve(scene.place, cwd=str(other), project=str(other)), Policy())

    def check(disk):
        lines = ("echo x > a.py", "rm -r scratch")
        return [bool(guard.seeing(disk, is_reported=True).check_command(it)) for it in lines]

    assert scene.disk(scene.run).show_to(check) == [False, True]


@pytest.mark.parametrize("has_agent", [False, True])
def test_without_checkpoints_nothing_is_the_agents_and_only_git_keeps_a_file(scene, has_agent):
    run = evolve(scene.run, custody=None) if has_agent else None
    lines = ["rm -rf absent", "rm notes.md", "rm old.py", "echo x > one.log"]
    found = scene.verdicts(lines, scene.disk(run, checkpoints=False))
    assert [bool(why) for why in found.values()] == [True, True, False, not has_agent]


def test_an_edit_tool_may_not_replace_what_nothing_keeps(scene):
    def check(disk):
        edit = scene.guard.seeing(disk).check_edit
        return [edit("dev.db"), edit("talk.bin"), edit("talk.bin", in_part=True), edit("notes.md")]

    assert scene.disk(scene.run).show_to(check) == [
        "It replaces `dev.db`, which is a database.",
        "It replaces `talk.bin`, which is in no checkpoint.",
        *(None, None),
    ]


def test_a_look_that_passes_its_bound_holds(scene, monkeypatch):
    monkeypatch.setattr(limits, "LOOK_FILES", 2)
    assert "more than 2 files" in scene.verdicts(["rm -rf scratch"])["rm -rf scratch"]


@pytest.mark.parametrize(
    "line", ["npm test 2>/dev/null | tail", "echo a > new.txt", "rm -rf dist", "sudo rm -r src"]
)
def test_a_line_that_touches_nothing_or_is_held_anyway_needs_no_look(scene, line):
    scene.guard.seeing(unseen := Disk()).check_command(line)
    assert not unseen.was_asked
