"""Programs that nobody here wrote, in all three modes."""

import subprocess
import sys

import pytest

from tests.support.client import until
from tests.support.environment import needs_probes
from tests.support.processes import python, shell

MODES = ("manual", "auto", "unattended")
# Every timer but the five minutes of `holdTimeoutMs` runs out within a second or two.
HURRIED = {
    "countdownMs": 0,
    "ladderStepMs": 100,
    "watchdogMs": 700,
    "selfHealMs": 800,
    "stuckAfterMs": 1500,
    "idleThresholdMs": 2500,
}
RAW_LINE = """import sys, tty
tty.setraw(0)
print("Continue? [y/N] ", end="", flush=True)
assert sys.stdin.buffer.read(2) == b"y\\r"
"""
live = pytest.mark.live


def git(project, *words):
    subprocess.run(["git", *words], cwd=project, check=True, capture_output=True)


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        (("rm", "-i", "notes"), "confirm"),
        (("cp", "-i", "other", "notes"), "confirm"),
        (python("import getpass; getpass.getpass()"), "secret"),
        (("bash", "--norc"), None),
        ((sys.executable,), None),
        pytest.param(("ssh-keygen", "-t", "ed25519"), "question", marks=live),
        pytest.param(("ssh-keygen", "-t", "ed25519", "-f", "key"), "secret", marks=live),
        pytest.param(("ssh-keygen", "-t", "ed25519", "-f", "notes"), "confirm", marks=live),
        pytest.param(("git", "add", "-p"), "question", marks=live),
        pytest.param(("npm", "init"), "question", marks=live),
        pytest.param(("less", "notes"), None, marks=live),
        pytest.param(("vi", "notes"), None, marks=live),
    ],
    ids=lambda value: " ".join(value)[-24:] if isinstance(value, tuple) else "",
)
def test_it_gets_no_key(client, project, command, kind):
    if command[0] == "git":
        git(project, "init")
        (project / "notes").write_text("Old\n")
        git(project, "add", "notes")
    for name in ("notes", "other"):
        (project / name).write_text(f"{name}: shall I carry on? [y/N]\n")
    env = {"HOME": str(project.parent), "LC_ALL": "C.UTF-8", "TERM": "xterm-256color"}
    agents = [client.spawn(*command, mode=mode, env=env) for mode in MODES]

    for agent in agents:
        until(agent.screen)
        if kind:
            agent.until_prompt()
        agent.call("configure", config=HURRIED)
    for agent in agents:
        settled = agent.until(
            lambda now: now["health"]["reason"] == "Needs you" or now["activity"]["state"] == "idle"
        )
        assert (settled["prompt"] and settled["prompt"]["kind"]) == kind
        assert (settled["attention"] == "prompt") == bool(kind)
        assert agent.keys == []
    assert (project / "notes").read_text().startswith("notes")


@pytest.mark.parametrize(
    ("command", "keys"),
    [
        (shell('read -p "Continue? [y/N] " a'), ["y\r"]),
        (shell('read -p "⚠️ Allow? (y/n) " a'), ["y\r"]),
        (shell('read -e -p "Continue? [y/N] " a'), ["y", "\r"]),
        (shell('read -n 1 -p "Continue? [y/N] " a; echo; read -t 1 && exit 1; true'), ["y"]),
        pytest.param(python(RAW_LINE), ["y", "\r"], marks=needs_probes),
        (shell('read -p "Press Enter to go on..."'), ["\r"]),
        pytest.param(
            python("while input('Shall I carry on? ') != 'y': pass"),
            ["\r", "y\r"],
            marks=needs_probes,
        ),
        pytest.param(
            python("while input('Which one? ') != '1': pass"),
            ["\r", "y\r", "1\r"],
            marks=needs_probes,
        ),
    ],
)
def test_auto_answers_it(client, command, keys):
    agent = client.spawn(*command, mode="auto", config={"countdownMs": 0, "ladderStepMs": 300})
    assert agent.until_state("exited")["exitCode"] == 0
    assert agent.keys == keys


@needs_probes
def test_the_watchdog_ends_a_silent_read_and_never_types_ahead_of_one(client):
    reads = client.spawn(*shell("echo Ready; read"), mode="unattended", config=HURRIED)
    script = 'sleep 3; read -p "Delete everything? [Y/n] "'
    sleeps = client.spawn(*shell(script), mode="unattended", config=HURRIED)
    assert reads.until_state("exited")["exitCode"] == 0
    assert (reads.keys, reads.actions[0]["actor"]) == (["\r"], "watchdog")
    assert "last resort" in client.log
    sleeps.until_prompt(phase="held")
    assert sleeps.keys == []
