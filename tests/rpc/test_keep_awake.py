"""The machine stays awake while an unattended agent works, through a stand-in for the program."""

import asyncio
import logging

import psutil
import pytest

from tests.support.client import until
from tests.support.environment import STAND_INS
from tests.support.processes import children_named, shell
from unstuck.process import awake

WORKS = shell("printf '✻ Thinking… (1s · esc to interrupt)'; sleep 600")


def inhibitors(pid=None):
    return children_named("cat", pid)


def at_work(client, **params):
    agent = client.spawn(*WORKS, **params)
    agent.until_state("thinking")
    return agent


def test_one_inhibitor_serves_all_agents_and_ends_with_a_killed_server(client):
    agents = [at_work(client, mode="unattended") for _ in range(2)]
    (inhibitor,) = until(lambda: inhibitors(client.process.pid))
    for agent in agents:
        agent.call("kill")
    client.process.kill()
    until(lambda: not inhibitor.is_running() or inhibitor.status() == "zombie")


@pytest.mark.parametrize(
    "params", [{"mode": "auto"}, {"mode": "unattended", "config": {"keepAwake": False}}]
)
def test_another_mode_or_the_setting_lets_it_sleep(client, params):
    agent = at_work(client, **params)
    agent.call("snapshot")
    # A forked job of the server may still be ending. An inhibitor would stay.
    until(lambda: len(psutil.Process(client.process.pid).children()) == 1)
    agent.call("configure", mode="unattended", config={"keepAwake": True})
    until(lambda: inhibitors(client.process.pid))


async def test_it_is_released_after_the_last_agent(monkeypatch):
    monkeypatch.setenv("PATH", STAND_INS, prepend=":")
    monkeypatch.setattr(awake, "LINGER_S", 0)
    keep = awake.KeepAwake()
    keep.set("a1", wanted=True)
    keep.set("a2", wanted=True)
    (inhibitor,) = until(inhibitors)
    keep.set("a1", wanted=False)
    await asyncio.sleep(0.01)
    assert inhibitors() == [inhibitor]
    keep.set("a2", wanted=False)
    while inhibitor.is_running():
        await asyncio.sleep(0.01)


async def test_a_missing_program_is_logged_once(monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("PATH", str(tmp_path))
    keep = awake.KeepAwake()
    with caplog.at_level(logging.WARNING):
        keep.set("a1", wanted=True)
        keep.set("a2", wanted=True)
    assert ["can't be kept awake" in each for each in caplog.messages] == [True]
