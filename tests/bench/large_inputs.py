"""The longest pass of the shared server's loop, for each kind of input at its limit."""

import json
import random
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from tests.bench import stalls
from tests.cli.sandbox import Sandbox
from tests.rpc.test_checkpoints import WORKER
from unstuck import limits

# Every Python of the sandbox loads this, and only the server acts on it.
TIMING = f"import sys\nif '--keeper' in sys.orig_argv: exec({stalls.TIMING!r})"
_WORDS = ("the", "token", "=", "curl", "-u", "src/api/key.py:", "password", "is", "echo", "{\n ")


def prose(characters):
    """Text like a pasted log, with words that masking must look at."""
    return " ".join(random.Random(characters).choices(_WORDS, k=characters // 4))[:characters]


@contextmanager
def timed_sandbox():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sitecustomize.py").write_text(TIMING)
        with Sandbox(Path(folder), afresh=True) as sandbox:
            sandbox.env["PYTHONPATH"] = folder
            yield sandbox


def longest_pass(client, work):
    turns = client.home.with_suffix(".turns")
    client.call("server/info")
    turns.write_text("")
    work()
    for _ in range(2):
        client.call("server/info")
    return 1000 * max(map(float, turns.read_text().split()), default=0)


def hook_of_a_new_agent(sandbox, client):
    """An agent, and a function that runs its hook for an event, as Claude Code would."""
    program = sandbox.project / "claude"
    program.write_text(f"#!/bin/sh\nexec {sys.executable} {WORKER}\n")
    program.chmod(0o755)
    agent = client.spawn("./claude", cwd=str(sandbox.project), mode="auto")
    (settings,) = sandbox.home.glob("run/hooks-*/plugin/hooks/hooks.json")
    hooks = json.loads(settings.read_text())["hooks"]

    def run(name, **fields):
        event = {"hook_event_name": name, "session_id": "s", "cwd": str(sandbox.project), **fields}
        command = hooks[name][0]["hooks"][0]["command"]
        subprocess.run(command, shell=True, input=json.dumps(event).encode(), capture_output=True)

    agent.until(lambda now: now["atInputBox"])
    run("SessionStart")
    return agent, run


def hook_events(sandbox, client):
    agent, hook = hook_of_a_new_agent(sandbox, client)
    lines = [f"line {number} of a long file, with some words\n" for number in range(20_000)]
    (path := sandbox.project / "long.txt").write_text("".join(lines))
    edits = [{"old_string": line, "new_string": line.upper()} for line in lines[::4]]
    calls = {
        "an event with 5,000 edits": ("MultiEdit", {"file_path": str(path), "edits": edits}),
        "one edit of a 1 MB file": ("Edit", {"file_path": str(path), **edits[2500]}),
        "a write of 8 MB": ("Write", {"file_path": str(path), "content": prose(8_000_000)}),
        "a command of 100 KB": ("Bash", {"command": f"cat > a <<'E'\n{prose(100_000)}\nE"}),
        "a script of 300 commands": ("Bash", {"command": "echo a | grep -c b\n" * 300}),
    }
    for what, (tool, arguments) in calls.items():
        yield what, partial(hook, "PreToolUse", tool_name=tool, tool_input=arguments)
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    result = {"stdout": prose(14_000_000)}
    yield "a result of 14 MB", partial(hook, "PostToolUse", **call, tool_response=result)

    def turns(count, characters):
        for number in range(count):
            hook("UserPromptSubmit", prompt=prose(characters + number))
            hook("Stop", last_assistant_message=prose(characters - number))

    yield "a message and an answer of 1 MB", partial(turns, 2, 1_000_000)
    yield "100 turns", partial(turns, limits.TURNS, limits.ALL_TURNS_CHARACTERS // 200)
    assert len(agent.call("turns")["turns"]) > 0.9 * limits.TURNS
    yield "agent/turns at its limit", partial(agent.call, "turns")
    task = prose(limits.QUEUE_CHARACTERS)
    yield "queueing a 1 MB task", partial(agent.call, "send", text=task, queue=True)
    yield "a change beside that task", partial(agent.call, "configure", mode="manual")
    yield "agent/queue with that task", partial(agent.call, "queue")
    agent.call("queue", clear=True)


def requests(client):
    yield "initialize", partial(client.call, "initialize", processId=None, capabilities={})
    yield "all of a 47 MB history", partial(client.call, "agent/history", limit=10**9)
    yield "the first agent", partial(client.spawn, "sleep", "600")
    for _ in range(limits.AGENTS - 1):
        client.spawn("sleep", "600")
    yield "agent/list at its limit", partial(client.call, "agent/list")
    yield "server/metrics", partial(client.call, "server/metrics")
    yield "a pause of 256 agents", partial(client.call, "server/pause", paused=True)


def measure():
    """Each input, and the longest pass in milliseconds."""
    with timed_sandbox() as sandbox:
        client = sandbox.client(validate=False)
        for what, work in hook_events(sandbox, client):
            yield what, longest_pass(client, work)
    with timed_sandbox() as sandbox:
        stalls.fill(sandbox.home, 47)
        client = sandbox.client(validate=False)
        for what, work in requests(client):
            yield what, longest_pass(client, work)
