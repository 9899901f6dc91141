"""A burst of jobs leaves room for other work on the loop."""

import asyncio
from functools import partial

import pytest

from unstuck.process import pacing


@pytest.fixture
def pacer(monkeypatch):
    monkeypatch.setattr(pacing, "STEP_S", 0)
    return pacing.Pacer()


async def test_jobs_run_in_order_with_other_work_between(pacer):
    done = []
    asyncio.get_running_loop().call_soon(done.append, "other")
    pacer.run(partial(done.append, number) for number in range(3))
    while len(done) < 4:
        await asyncio.sleep(0)
    assert done == [0, "other", 1, 2]


async def test_the_first_waiter_goes_on_at_once_and_the_rest_count_as_unhandled(pacer):
    waiters = [asyncio.create_task(pacer.wait()) for _ in range(3)]
    await asyncio.sleep(0)
    assert (pacer.sent, pacer.handled) == (3, 1)
    await asyncio.gather(*waiters)
    assert pacer.handled == 3
