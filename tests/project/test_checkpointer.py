"""Which checkpoints the begins and ends of turns lead to."""

import asyncio
from types import SimpleNamespace

from tests.project.test_plain_undo import let_the_file_clock_pass
from tests.session.rig import Rig
from unstuck.agents.checkpointer import Checkpointer
from unstuck.project.worktree import find_worktree
from unstuck.shapes import Outcome, Turn


def running(number):
    return Turn(number, None, None, 0, None, Outcome.RUNNING)


def ended(number):
    return Turn(number, None, None, 0, 1, Outcome.DONE)


def test_with_no_rest_between_two_turns_no_change_falls_between_them(project):
    env, jobs = project.recorder.env, []
    worktree = find_worktree(str(project.root), env)
    launch = SimpleNamespace(
        run="run1", earlier_run=None, env=env, worktree=worktree, cwd=str(project.root)
    )
    services = SimpleNamespace(checkpoints=project.store, identity="x", in_background=jobs.append)

    async def work_off(meanwhile="true"):
        while jobs:
            await jobs.pop(0)
            project.sh(meanwhile)

    async def two_turns():
        context = Rig().session.context
        checkpoints = Checkpointer("claude", launch, services, lambda: context, lambda: None)
        checkpoints.note_wanted(None)
        checkpoints.note_turn(running(1))
        await work_off()
        checkpoints.note_turn(ended(1))
        checkpoints.note_turn(running(2))
        await work_off(meanwhile="echo more >> a.txt")
        checkpoints.note_turn(ended(2))
        await work_off()

    let_the_file_clock_pass()
    asyncio.run(two_turns())
    first, second = project.store.get("run1").turns
    assert first.after == second.before and not first.notices
