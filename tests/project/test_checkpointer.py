"""Which checkpoints the begins and ends of turns lead to."""

import asyncio
from types import SimpleNamespace

from tests.project.test_plain_undo import let_the_file_clock_pass
from tests.session.rig import Rig
from unstuck.agents.checkpoints.checkpointer import Checkpointer
from unstuck.core.hooks import CallKind, HookEvent, HookKind, ToolCall
from unstuck.process import running as processes
from unstuck.project.worktree import find_worktree
from unstuck.shapes import Outcome
from unstuck.shapes.turns import Turn


def running(number):
    return Turn(number, None, None, 0, None, Outcome.RUNNING)


def ended(number):
    return Turn(number, None, None, 0, 1, Outcome.DONE)


def checkpointer_of(project, context):
    """With a function that runs its jobs."""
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

    return Checkpointer("claude", launch, services, lambda: context, lambda: None), work_off


def test_a_worktree_that_the_cli_enters_in_its_first_turn_is_covered(project, monkeypatch):
    own, context = project.root.with_name("jam"), Rig().session.context
    context.identity.command, process = ("claude", "-w", "jam"), SimpleNamespace(cwd=project.root)
    monkeypatch.setattr(processes, "in_group", lambda *_: [process])

    def call_in(folder):
        return HookEvent(
            HookKind.CALL, 1, call=ToolCall(CallKind.COMMAND, "Bash", *[str(folder)] * 2)
        )

    async def one_turn():
        checkpoints, work_off = checkpointer_of(project, context)
        checkpoints.note_wanted(None)
        checkpoints.note_turn(running(1))
        await work_off()
        project.sh(f"git worktree add {own}; git worktree add ../other")
        process.cwd = own
        let_the_file_clock_pass()
        checkpoints.hear(call_in(own))
        await work_off()
        assert checkpoints.notice is None
        checkpoints.hear(call_in(own.with_name("other")))
        assert checkpoints.notice.endswith("/other")
        (own / "a.txt").unlink()
        checkpoints.note_turn(ended(1))
        await work_off()

    asyncio.run(one_turn())
    ledger = project.store.get("run1")
    assert (ledger.root, [each.deleted for each in ledger.turns]) == (str(own), [1])


def test_with_no_rest_between_two_turns_no_change_falls_between_them(project):
    async def two_turns():
        checkpoints, work_off = checkpointer_of(project, Rig().session.context)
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
