"""`agent/wait`: looks at each snapshot that an agent publishes, until one is the awaited."""

from __future__ import annotations

import asyncio

from unstuck.agents.agent import Agent
from unstuck.core.checks import is_running
from unstuck.errors import Code, UnstuckError
from unstuck.shapes import Phase, State
from unstuck.shapes.snapshot import Snapshot
from unstuck.wire.messages import Awaited, WaitParams

NO_TURN_S = 5
"""A plain program may answer too quickly for a turn to be seen."""
_AT_REST = (State.WAITING, State.IDLE)


async def wait_for(agent: Agent, params: WaitParams) -> Snapshot:
    if not (params.until or params.turn):
        raise UnstuckError(Code.INVALID_PARAMS, "until: must not be empty, unless turn is given")
    loop, overdue = asyncio.get_running_loop(), False
    outcome: asyncio.Future[Snapshot] = loop.create_future()

    def check(snapshot: Snapshot) -> None:
        if outcome.done():
            return
        state, ended = snapshot.activity.state, _ended_turn(agent) if params.turn else None
        if _is_awaited(snapshot, params) or (params.turn and (ended or 0) >= params.turn):
            outcome.set_result(snapshot)
        elif state is State.EXITED and not is_running(snapshot.check):
            cause = f"{agent.name} has exited, with code {snapshot.exit_code}"
            outcome.set_exception(UnstuckError(Code.AGENT_EXITED, cause))
        elif overdue and ended is not None and state in _AT_REST and not snapshot.prompt:
            outcome.set_exception(UnstuckError(Code.TIMED_OUT, f"{agent.name} began no turn"))

    def expect_a_turn() -> None:
        nonlocal overdue
        overdue = True
        check(agent.snapshot())

    check(agent.snapshot())
    agent.watchers.add(check)
    timer = loop.call_later(NO_TURN_S, expect_a_turn) if params.turn else None
    try:
        async with asyncio.timeout(None if params.timeout_ms is None else params.timeout_ms / 1000):
            return await outcome
    except TimeoutError:
        state = agent.snapshot().card.state
        cause = f"Timed out after {params.timeout_ms} ms; {agent.name}: {state}"
        raise UnstuckError(Code.TIMED_OUT, cause) from None
    finally:
        agent.watchers.discard(check)
        if timer:
            timer.cancel()


def _ended_turn(agent: Agent) -> int | None:
    """The last turn's number, or 0. None while a turn runs, or its task goes on."""
    with agent.driver as session:
        last = session.turns[-1] if session.turns else None
        if session.task_goes_on or (last and last.ended_at is None):
            return None
        return last.number if last else 0


def _is_awaited(snapshot: Snapshot, params: WaitParams) -> bool:
    facts = {snapshot.activity.state.value}
    if snapshot.prompt and snapshot.approval.phase is not Phase.APPROVING:
        facts.add(Awaited.PROMPT)
    if snapshot.prompt and snapshot.approval.phase is Phase.HELD:
        facts.add(Awaited.HELD)
    if snapshot.answer is not None:
        facts.add(Awaited.DONE)
    if snapshot.queue and not snapshot.queue.stopped:
        facts -= {Awaited.DONE, Awaited.IDLE}
    if is_running(snapshot.check):
        facts -= {Awaited.DONE, Awaited.IDLE, Awaited.EXITED}
    return not facts.isdisjoint(params.until)
