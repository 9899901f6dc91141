import os
import time
from types import SimpleNamespace

import pytest
from attrs import evolve

from tests.support.repositories import contents
from unstuck.process.identity import identity_of
from unstuck.project.vault import MEGABYTE
from unstuck.store.agent_list import AgentListStore
from unstuck.text.durations import DAY_MS


def stored_bytes(project):
    return sum(path.stat().st_size for path in project.state.rglob("*") if path.is_file())


def noise(name, kilobytes):
    return f"head -c {kilobytes}000 /dev/urandom > {name}"


def next_agent(project, run, **changes):
    blank = evolve(project.recorder.blank, name=run, runs=(run,), **changes)
    project.recorder, project.turns = evolve(project.recorder, blank=blank), 0


def let_days_pass(project, days):
    for ledger in project.store.ledgers():
        spans = (evolve(span, ended_at=span.ended_at - days * DAY_MS) for span in ledger.spans)
        project.store.save(evolve(ledger, spans=tuple(spans)))
    then = time.time() - days * DAY_MS / 1000
    for path in project.store.folder.iterdir():
        os.utime(path, (then, then))


def test_the_oldest_turns_make_room(project):
    project.bound(total_bytes=3 * MEGABYTE)
    for _ in range(6):
        project.turn("head -c 800000 /dev/urandom > data")
        assert stored_bytes(project) < 3 * MEGABYTE
    assert 1 not in project.changes()
    assert project.undo().done


def test_what_can_never_fit_costs_no_earlier_turn(project):
    project.bound(total_bytes=MEGABYTE)
    project.turn("head -c 600000 /dev/urandom > one")
    outcome = project.turn("head -c 600000 /dev/urandom > two")
    assert "two (too much for `checkpointStoreMb`)" in outcome.left_out
    assert 1 in project.changes()


def test_one_agents_small_limit_costs_another_no_turn(project):
    project.sh(noise("photo", 900))
    project.turn("rm photo")
    next_agent(project, "small")
    project.bound(total_bytes=MEGABYTE)
    project.turn(noise("data", 600))
    assert [span.turn for span in project.store.get("run1").turns] == [1]


def test_old_checkpoints_go(project):
    project.turn("touch new")
    project.recorder.sweep()
    assert project.changes()
    long_ago = time.time() - 10**7
    for path in project.store.folder.iterdir():
        os.utime(path, (long_ago, long_ago))
    project.recorder.sweep()
    assert stored_bytes(project) == 0


def test_each_agents_checkpoints_last_as_long_as_it_asked(project, monkeypatch):
    monkeypatch.setenv("UNSTUCK_HOME", str(project.state))
    for run, days in (("long", 30), ("unsaid", None), ("short", 1)):
        next_agent(project, run, days=days)
        project.turn(f"touch {run}")
    for days, left in ((2, ["long", "unsaid"]), (15, ["long"])):
        let_days_pass(project, days)
        project.recorder.sweep()
        assert project.store.keys() == left
    next_agent(project, "long")
    assert project.undo().done


@pytest.mark.parametrize("dry_run", [True, False])
def test_an_undo_costs_no_turn(project, dry_run):
    project.bound(total_bytes=2 * MEGABYTE, file_bytes=2 * MEGABYTE)
    project.sh(noise("photo", 900))
    before = contents(project.root)
    project.turn("rm photo")
    project.turn("rm a.txt")
    project.sh(noise("mine", 1500))
    assert project.undo(dry_run=dry_run).file_count == 1
    project.sh("rm mine")
    project.undo(turn=1)
    assert contents(project.root) == before


def test_the_diff_of_an_open_turn_costs_no_turn_and_does_not_pile_up(project):
    project.bound(total_bytes=2 * MEGABYTE, file_bytes=2 * MEGABYTE)
    project.sh(noise("photo", 900))
    project.turn("rm photo")
    project.begin()
    for _ in range(4):
        project.sh(noise("new", 1500))
        assert project.diff().file_count == 1
    assert stored_bytes(project) < 4 * MEGABYTE
    project.sh("rm new; touch small")
    project.recorder.end()
    assert stored_bytes(project) < 2 * MEGABYTE
    assert project.diff(turn=1).file_count == 1


@pytest.mark.parametrize("left", ["after a turn", "in a turn", "before a turn"])
def test_agents_that_have_left_make_room(project, left):
    project.bound(total_bytes=2 * MEGABYTE)
    steps = {
        "after a turn": lambda: project.turn(noise("data", 600)),
        "in a turn": project.begin,
        "before a turn": lambda: project.recorder.prepare(),
    }
    for number in range(5):
        next_agent(project, f"job{number}")
        project.sh(noise("data", 600))
        steps[left]()
        assert stored_bytes(project) < 2 * MEGABYTE
    next_agent(project, "last")
    project.turn(f"rm a.txt; {noise('data', 600)}")
    assert project.undo().file_count == 2


def test_the_open_turn_of_a_running_agent_stays(project, monkeypatch):
    entry = SimpleNamespace(server=identity_of(os.getpid()))
    monkeypatch.setattr(AgentListStore, "get", lambda _, run: entry if run == "run1" else None)
    project.bound(total_bytes=2 * MEGABYTE)
    project.sh(noise("data", 600))
    project.begin()
    first = project.recorder
    next_agent(project, "other")
    for _ in range(3):
        project.turn(noise("data", 600))
    first.end()
    assert project.changes()[1].files == 1


def test_files_that_were_deleted_between_turns_make_room(project):
    project.bound(total_bytes=MEGABYTE)
    project.turn(noise("one", 700))
    project.sh(f"rm one; {noise('two', 700)}")
    project.turn("rm two")
    assert project.undo().done


def test_a_move_takes_no_room_from_earlier_turns(project):
    project.bound(total_bytes=2 * MEGABYTE)
    project.sh(f"{noise('old', 700)}; {noise('data', 700)}")
    project.turn("rm old")
    project.turn("mv data moved")
    assert list(project.changes()) == [1, 2]
