"""Every tool that a real CLI offers the model is one that its adapter has classified."""

import json
import re

import pytest

from tests.agentlab.model import Tool
from tests.detect.pictures import PROFILES
from tests.support.client import Client, until
from tests.support.live import real_cli
from unstuck.adapters import adapter_of

pytestmark = [pytest.mark.live, pytest.mark.timeout(300)]

START_MS = 120_000
OPT_IN = {
    "claude": {"CLAUDE_CODE_ENABLE_TASKS": "1", "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"},
    "opencode": {"OPENCODE_EXPERIMENTAL": "1"},
}
OPT_IN_FLAGS = {"copilot": ["--experimental"]}
DEFERRED = {
    "claude": (r"following deferred tools.*?\\n(.*?\\n)\\n", r"(\w+).*?\\n"),
    "qwen": (r"### Bundled(.*?)</system-reminder>", r'\\n- \\"(\w+)\\":'),
    "codex": (r"NESTED<(\w[\w ]*)>", r"(\w+)"),
}
"""Where a request lists the tools that have no schema in it, and a name in that list."""
LIST_NESTED = Tool("exec", {"input": 'text(`NESTED<${ALL_TOOLS.map(t => t.name).join(" ")}>`)'})


def declared(tools, namespace=""):
    for tool in tools:
        if inner := tool.get("functionDeclarations") or tool.get("tools"):
            yield from declared(inner, tool.get("name", "").removeprefix("functions"))
        else:
            yield namespace + (tool.get("function", tool).get("name") or tool["type"])


def offered(cli, request):
    holders = [request, *request.get("input", ())]
    names = {name for each in holders for name in declared(each.get("tools", ()))}
    if cli in DEFERRED:
        where, name = DEFERRED[cli]
        names.update(re.findall(name, re.search(where, json.dumps(request))[1]))
    # Codex's events join a namespace to a name without this mark.
    return {name if name.startswith("mcp__") else name.replace("__", "") for name in names}


@pytest.mark.parametrize("cli", ["claude", "codex", "gemini", "copilot", "opencode", "qwen"])
def test_no_tool_is_unclassified(cli):
    with real_cli(cli) as lab:
        if cli == "codex":
            lab.model.reply(LIST_NESTED)
        with Client(lab.root / "unstuck", env=lab.env | OPT_IN.get(cli, {})) as client:
            agent = client.spawn(
                *lab.command,
                *OPT_IN_FLAGS.get(cli, ()),
                cwd=str(lab.project),
                config={"watchdogMs": START_MS, "selfHealMs": START_MS},
            )
            agent.until(lambda now: now["atInputBox"], seconds=START_MS / 1000)
            agent.call("send", text="Hello")
            until(lambda: len(lab.model.requests) > (cli == "codex"), "the model's request")
        names = offered(cli, lab.model.requests[-1])
    assert len(names) > 10
    # OpenCode's MCP tools look like its own, so only the table counts.
    tools = adapter_of(PROFILES.named(cli)).hooks.tools
    known = tools.readers.get if cli == "opencode" else tools.reader_for
    assert {name for name in names if not known(name)} == set()
