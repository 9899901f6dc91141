"""Our hooks beside the user's own, and when they fail, on each real CLI in a permissive mode."""

import hashlib
import json
import socket
from pathlib import Path

import psutil
import pytest

from tests.agentlab.model import Say, Shell, Tool
from tests.support.client import PATIENCE_S, until
from tests.support.servers import delete_folder
from unstuck.adapters.hooks import UNREACHABLE
from unstuck.process.shared_socket import listen_at, peer_pid

pytestmark = [pytest.mark.live, pytest.mark.timeout(300)]

PERMISSIVE = {
    "claude": ["claude", "--permission-mode", "acceptEdits"],
    "codex": ["codex", "--yolo"],
    "gemini": ["gemini", "--yolo"],
}


def run(lab, command):
    """A call that the CLI would not ask about."""
    if lab.cli == "codex":
        return Tool(
            "exec", {"input": f"text(await tools.exec_command({json.dumps({'cmd': command})}));"}
        )
    return Shell(command)


def start(lab, client, *arguments):
    (lab.project / "data").mkdir()
    command = [*PERMISSIVE[lab.cli], *arguments]
    panel = {"cwd": str(lab.project), "cols": 106, "rows": 13}
    agent = client.spawn(*command, **panel, mode="auto", config={"countdownMs": 300})
    assert agent.first["command"] == command
    return agent


def own_hook(lab, name):
    handler = {"type": "command", "command": f"touch {lab.root / name}", "timeout": 9000}
    event = "BeforeTool" if lab.cli == "gemini" else "PreToolUse"
    return handler, {"hooks": {event: [{"hooks": [handler]}]}}


def add_own_hooks(lab):
    """Returns the arguments to add, and the files that the hooks should make."""
    folder = Path(lab.env["HOME"], f".{lab.cli}")
    folder.mkdir(exist_ok=True)
    handler, in_file = own_hook(lab, "ran-from-file")
    if lab.cli == "codex":
        (folder / "hooks.json").write_text(json.dumps(own_hook(lab, "ran-untrusted")[1]))
        handler = own_hook(lab, "ran-from-flag")[0]
        identity = {"event_name": "pre_tool_use", "hooks": [{**handler, "async": False}]}
        text = json.dumps(identity, sort_keys=True, separators=(",", ":"))
        with (folder / "config.toml").open("a") as config:
            config.write('[hooks.state."/<session-flags>/config.toml:pre_tool_use:0:0"]\n')
            config.write(f'trusted_hash = "sha256:{hashlib.sha256(text.encode()).hexdigest()}"\n')
        fields = ",".join(f"{name}={json.dumps(value)}" for name, value in handler.items())
        return ["-c", f"hooks.PreToolUse=[{{hooks=[{{{fields}}}]}}]"], ["ran-from-flag"]
    file = folder / "settings.json"
    file.write_text(json.dumps((json.loads(file.read_text()) if file.exists() else {}) | in_file))
    if lab.cli == "gemini":
        return ["-e", "none"], ["ran-from-file"]
    (lab.project / "mine.json").write_text(json.dumps(own_hook(lab, "ran-from-flag")[1]))
    return ["--settings", "mine.json"], ["ran-from-file", "ran-from-flag"]


def assert_a_delete_is_held(lab, agent):
    lab.model.reply(run(lab, "touch routine"))
    lab.model.reply(run(lab, "rm -rf data"))
    agent.call("send", text="Tidy up")
    held = agent.until(lambda now: now["attention"] == "prompt")
    assert held["prompt"]["guarded"] and held["approval"]["coverage"] == "calls"
    assert (lab.project / "routine").exists() and (lab.project / "data").exists()


def test_the_users_own_hooks_and_settings_still_work(lab, client):
    arguments, expected = add_own_hooks(lab)
    agent = start(lab, client, *arguments)
    if lab.cli == "codex":
        agent.until_shown("1 hook is new or changed")
        agent.until_prompt()
        agent.call("deny")
        agent.until(lambda now: now["prompt"] is None and now["atInputBox"])
    assert_a_delete_is_held(lab, agent)
    assert sorted(file.name for file in lab.root.glob("ran-*")) == expected


def test_a_slow_hook_a_killed_hook_and_a_lost_server_run_nothing(lab, client):
    agent = start(lab, client)
    agent.until(lambda now: now["atInputBox"])
    (folder,) = client.home.glob("run/hooks-*")

    def with_fault(name, fault):
        """The test's own socket stands in for the server's, from just before the call."""
        lab.model.reply(Say("I will delete it.", chars_per_s=10), run(lab, f"rm -rf data # {name}"))
        asked = len(lab.model.requests)
        agent.call("send", text=f"Delete it, {name}")
        until(lambda: len(lab.model.requests) > asked)
        with listen_at(folder / "socket") as stand_in:
            fault(stand_in)
            if lab.cli == "claude":
                prompt = agent.until(lambda now: now["attention"] == "prompt")["prompt"]
                agent.call("deny", promptId=prompt["id"])
            else:
                until(lambda: len(lab.model.requests) > asked + 1)
                told = json.dumps(lab.model.requests[-1])
                denials.append(told.count(UNREACHABLE.rstrip(".")))
                assert denials[-1] > denials[-2]
        (folder / "socket").unlink()
        agent.until(lambda now: now["atInputBox"] and now["activity"]["state"] == "waiting")
        assert (lab.project / "data").exists()

    def kill(stand_in):
        stand_in.settimeout(PATIENCE_S)
        with stand_in.accept()[0] as connection:
            assert connection.recv(16).split()[0].endswith(b"gate")
            psutil.Process(peer_pid(connection)).kill()

    denials = [0]
    with_fault("slow", lambda _: None)
    with_fault("killed", kill)
    with_fault("gone", socket.socket.close)
    assert {each["action"] for each in agent.actions if each["keys"]} <= {"deny"}

    delete_folder(folder, client.process.pid)
    assert_a_delete_is_held(lab, agent)
