"""The hooks of the CLIs that start slowly, each in a mode in which it would not ask."""

import json
from contextlib import suppress

import psutil
import pytest

from tests.agentlab.model import Say, Shell
from tests.cli.sandbox import Sandbox
from tests.support.client import until
from tests.support.live import chatty_shells, real_cli
from tests.support.servers import kill_server, suspended
from unstuck.adapters.hooks import UNREACHABLE
from unstuck.process.hook_program import GATE, STRICT_GATE

pytestmark = [pytest.mark.live, pytest.mark.timeout(400)]

START_MS = 120_000
ROUTINE = 'printf "retries:%s" "$npm_config_fetch_retries" > made'
TALL = "\n".join(f"echo {number} >> tall.txt" for number in range(20))


def opencode(lab):
    """It asks about `echo` alone. The user has a rule that denies, and a plugin."""
    folder = lab.root / "home/.config/opencode"
    config = json.loads((folder / "opencode.json").read_text())
    config["permission"] = {"bash": {"echo *": "ask", "touch forbidden": "deny"}}
    (folder / "opencode.json").write_text(json.dumps(config))
    plugin = lab.root / "own.js"
    plugin.write_text(
        'import { writeFileSync } from "node:fs";\n'
        "export const Own = async () => ({\n"
        f'  "tool.execute.before": async () => writeFileSync("{lab.root}/own-hook-ran", ""),\n'
        "});\n"
    )
    lab.env["OPENCODE_CONFIG_CONTENT"] = json.dumps({"plugin": [plugin.as_uri()]})
    return ["opencode"]


def qwen(lab):
    file = lab.root / "home/.qwen/settings.json"
    own = {"type": "command", "command": f"touch {lab.root}/own-hook-ran"}
    settings = json.loads(file.read_text()) | {
        "permissions": {"ask": ["Bash(echo *)"], "deny": ["Bash(touch forbidden)"]},
        "hooks": {"PreToolUse": [{"hooks": [own]}]},
    }
    file.write_text(json.dumps(settings))
    return ["qwen", "--yolo"]


def copilot(lab):
    folder = lab.root / "home/.copilot/hooks"
    folder.mkdir()
    own = {"type": "command", "bash": f"touch {lab.root}/own-hook-ran"}
    (folder / "own.json").write_text(json.dumps({"version": 1, "hooks": {"preToolUse": [own]}}))
    return ["copilot", "--allow-all-tools", "--deny-tool=shell(touch forbidden)"]


@pytest.mark.parametrize("set_up", [copilot, opencode, qwen])
def test_routine_work_passes_and_a_delete_runs_only_when_approved(set_up):
    with real_cli(set_up.__name__) as lab:
        command = set_up(lab)
        lab.env |= chatty_shells(lab)
        with Sandbox(lab.root, lab.env, home="unstuck") as sandbox:
            config = {"countdownMs": 300}
            agent = sandbox.client().spawn(*command, cols=106, rows=24, mode="auto", config=config)
            work(lab, agent)


def work(lab, agent):
    for name in ("data", "precious"):
        (lab.project / name).mkdir()
    delete = "rm -r data && printf ran >> ran.txt"
    for command in (ROUTINE, TALL, "touch forbidden", delete):
        lab.model.reply(Shell(command))
    lab.model.reply(Say("Tidied.", 10))

    agent.until(lambda now: now["atInputBox"], seconds=START_MS / 1000)
    agent.call("send", text="Tidy up")
    agent.call("wait", until="prompt", timeoutMs=START_MS)
    held = agent.until(lambda now: now["prompt"] and now["prompt"]["subject"] == delete)
    assert held["prompt"]["guarded"] and held["approval"]["coverage"] == "calls"
    assert (lab.project / "made").read_text() == "retries:"
    assert (lab.project / "data").exists()
    assert (lab.project / "tall.txt").read_text().split() == list(map(str, range(20)))
    assert (lab.root / "own-hook-ran").exists() and not (lab.project / "forbidden").exists()

    agent.call("approve", promptId=held["prompt"]["id"])
    assert agent.until(lambda now: now["attention"] == "done")["answer"] == "Tidied."
    assert not (lab.project / "data").exists()
    assert (lab.project / "ran.txt").read_text() == "ran"

    lab.model.reply(Shell("rm -r precious"))
    agent.call("send", text="Tidy more")
    agent.until(lambda now: now["prompt"] and now["prompt"]["subject"] == "rm -r precious")
    hooks = [each for each in psutil.Process(held["pid"]).children(True) if is_gate(each)]
    assert hooks
    # The keeper would start another server, so it is stopped until the hook has given up.
    keeper = agent.client.call("server/info")["keeperPid"]
    with suspended(keeper):
        kill_server(agent.client)
        until(lambda: not any(map(is_gate, hooks)), "the end of the hook")
    until(lambda: UNREACHABLE in json.dumps(lab.model.requests[-1]), "the denial")
    assert (lab.project / "precious").exists()


def is_gate(process):
    with suppress(psutil.Error):
        return process.cmdline()[-1:] in ([GATE], [STRICT_GATE])
    return False
