"""An independent client drives the real server through the LSP lifecycle and the main job."""

import asyncio
import os

import pytest
import pytest_lsp
from lsprotocol import converters, types
from pygls.client import JsonRPCClient
from pygls.exceptions import JsonRpcException
from pytest_lsp import ClientServerConfig, LanguageClient

from tests.support.client import UNSTUCK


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
