"""Times the command that a CLI runs for a hook, against a real server."""

import json
import statistics
import subprocess
import time

from tests.bench import hosts

CALLS = 100
COMMAND = "git status --short && npm test -- --run | tail -20"


def measure():
    """The median milliseconds before a call that passes, and after it."""
    with hosts.unstuck() as client:
        project = client.home.parent / "shop"
        project.mkdir()
        (project / "claude").write_text("#!/bin/sh\nexec sleep 600\n")
        (project / "claude").chmod(0o755)
        agent = client.spawn("./claude", cwd=str(project), mode="auto")
        (settings,) = client.home.glob("run/hooks-*/plugin/hooks/hooks.json")
        hooks = json.loads(settings.read_text())["hooks"]

        def timed(name, number):
            call = {"tool_name": "Bash", "tool_input": {"command": f"{COMMAND}{number}"}}
            event = {"hook_event_name": name, "session_id": "s", "tool_use_id": str(number)}
            data = json.dumps({**event, **call, "cwd": str(project)}).encode()
            started = time.perf_counter()
            reply = subprocess.check_output(
                hooks[name][0]["hooks"][0]["command"], shell=True, input=data
            )
            assert not reply
            return (time.perf_counter() - started) * 1000

        timed("SessionStart", 0)
        times = [(timed("PreToolUse", n), timed("PostToolUse", n)) for n in range(CALLS)]
        assert agent.call("snapshot")["approval"]["coverage"] == "calls"
    return [statistics.median(each) for each in zip(*times, strict=True)]
