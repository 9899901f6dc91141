"""An independent client drives the real server through the lifecycle and a card's methods."""

import asyncio
import os

import pytest
import pytest_lsp
from lsprotocol import converters, types
from pygls.client import JsonRPCClient
from pygls.exceptions import JsonRpcException
from pytest_lsp import ClientServerConfig, LanguageClient

from tests.rpc.conftest import PUPPET
from tests.support.client import UNSTUCK
from tests.support.processes import is_running


@pytest.fixture(autouse=True)
def _own_home(home, monkeypatch):
    monkeypatch.setitem(os.environ, "UNSTUCK_HOME", str(home))


def plain_client():
    """The default client turns params into named tuples, and can miss a notification."""
    client = JsonRPCClient(converter_factory=converters.get_converter)
    client.events = asyncio.Queue()
    client.feature("agent/stateChanged")(lambda params: client.events.put_nowait(params))
    return client


@pytest_lsp.fixture(config=ClientServerConfig([*UNSTUCK, "serve"], client_factory=plain_client))
async def rpc(connection: JsonRPCClient):
    yield
    connection.protocol.writer.close()


@pytest_lsp.fixture(config=ClientServerConfig([*UNSTUCK, "serve"]))
async def editor(connection: LanguageClient):
    yield


class Card:
    """One stand-in for Claude Code, as a card sees it and acts on it."""

    def __init__(self, rpc, agent_id):
        self.rpc, self.id = rpc, agent_id

    def call(self, method, **params):
        return self.rpc.protocol.send_request_async(method, {"agentId": self.id, **params})

    async def until(self, condition):
        while not condition(snapshot := (await self.rpc.events.get())["snapshot"]):
            pass
        return snapshot

    async def asks(self, command):
        await self.call("agent/send", text=f"run {command}")
        now = await self.until(lambda now: now["prompt"] and now["prompt"]["subject"] == command)
        return now["prompt"]

    async def answers_to(self, command):
        """The rows in which the stand-in has recorded them, once there is one."""
        while True:
            screen = (await self.call("agent/snapshot", screen=True))["screen"]
            if rows := [row for row in screen if row.endswith(f": {command}")]:
                return rows
            await asyncio.sleep(0.01)


@pytest.fixture
async def card(rpc, project):
    params = {"command": PUPPET, "cliType": "claude", "cwd": str(project), "mode": "auto"}
    params["config"] = {"countdownMs": 60_000}
    card = Card(rpc, (await rpc.protocol.send_request_async("agent/spawn", params))["agentId"])
    await card.until(lambda now: now["atInputBox"])
    return card


async def test_the_lifecycle(editor):
    result = await editor.initialize_session(types.InitializeParams(types.ClientCapabilities()))
    assert result.server_info.name == "unstuck"
    assert (await editor.protocol.send_request_async("agent/list", {})).agents == []
    await editor.shutdown_session()
    assert await editor._server.wait() == 0


async def test_a_prompt_is_seen_and_approved_with_no_initialize(rpc, project):
    call = rpc.protocol.send_request_async
    script = 'read -p "Continue? [y/N] " reply; echo "$reply" > reply'
    agent = await call("agent/spawn", {"command": ["bash", "-c", script], "cwd": str(project)})
    while not (prompt := (await rpc.events.get())["snapshot"]["prompt"]):
        pass
    await call("agent/approve", {"agentId": agent["agentId"], "promptId": prompt["id"]})
    ended = await call("agent/wait", {"agentId": agent["agentId"], "until": ["exited"]})

    assert (ended["exitCode"], (project / "reply").read_text()) == (0, "y\n")
    with pytest.raises(JsonRpcException) as refusal:
        await call("agent/approve", {"agentId": agent["agentId"]})
    assert refusal.value.code == 1004


async def test_after_shutdown_requests_are_refused_and_exit_ends_the_agents(rpc):
    call = rpc.protocol.send_request_async
    agent = await call("agent/spawn", {"command": ["cat"]})
    await call("shutdown", None)
    with pytest.raises(JsonRpcException) as refusal:
        await call("agent/list", {})
    assert refusal.value.code == -32600
    rpc.protocol.notify("exit")
    assert await rpc._server.wait() == 0
    assert not is_running(agent["pid"])


async def test_a_request_can_be_cancelled(rpc, card):
    params = {"agentId": card.id, "until": ["prompt"]}
    waiting = rpc.protocol.send_request_async("agent/wait", params, msg_id="mine")
    rpc.protocol.notify("$/cancelRequest", {"id": "mine"})
    with pytest.raises(JsonRpcException) as refusal:
        await waiting
    assert refusal.value.code == -32800


async def test_each_button_of_a_card(rpc, card):
    await card.call("agent/approve", promptId=(await card.asks("ls"))["id"])
    assert await card.answers_to("ls") == ["● allowed by '1': ls"]

    prompt = await card.asks("rm -rf data")
    await card.call("guard/allow", promptId=prompt["id"])
    assert await card.answers_to("rm -rf data") == ["● allowed by '1': rm -rf data"]
    assert len((await rpc.protocol.send_request_async("learned/list", {}))["entries"]) == 1

    await card.call("agent/send", text="run pwd")
    counting = await card.until(
        lambda now: now["approval"]["phase"] == "countdown" and now["prompt"]["subject"] == "pwd"
    )
    prompt_id = counting["prompt"]["id"]
    cancelled = await card.call("agent/cancelCountdown", promptId=prompt_id)
    assert cancelled["approval"]["phase"] != "countdown"
    assert (cancelled["prompt"]["id"], cancelled["attention"]) == (prompt_id, "prompt")

    await card.call("agent/deny", promptId=prompt_id)
    assert await card.answers_to("pwd") == ["● denied by '\\x1b': pwd"]

    after = await card.call("agent/restart")
    assert (is_running(cancelled["pid"]), is_running(after["pid"])) == (False, True)
