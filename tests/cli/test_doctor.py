"""`unstuck doctor`, with stand-ins for every program that it runs."""

import json
import re
import sys
from pathlib import Path

import psutil
import pytest

from tests.support import puppet
from tests.support.client import UNSTUCK, until
from tests.support.environment import STAND_INS
from unstuck.profiles.loading import built_in_profiles

TESTED = {profile.name: profile.tested_versions for profile in built_in_profiles()}


@pytest.fixture
def sandbox(own_sandbox):
    return own_sandbox


@pytest.fixture
def programs(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/cat").symlink_to("/bin/cat")

    def add(name, script):
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)

    return add


@pytest.fixture
def doctor(sandbox, tmp_path, programs):
    def run(*flags, config="", command=None, **env):
        sandbox.configure(config)
        env["PATH"] = f"{tmp_path}/bin:{STAND_INS}"
        ran = sandbox.run("doctor", "--json", *flags, env=env, command=command)
        findings = json.loads(ran.stdout)["findings"]
        return ran.returncode, "\n".join(
            "{status} {subject}: {detail}".format(**each) for each in findings
        )

    return run


def test_each_cli_is_compared_with_its_tested_version(doctor, programs, sandbox):
    programs("claude", f"echo '{TESTED['claude'][0]} (Claude Code)'")
    programs("codex", "echo codex-cli 9.1.0")
    programs("gemini", "echo 'node: not found' >&2; exit 127")
    code, said = doctor()
    assert code == 0
    assert f"ok claude: {TESTED['claude'][0]}, as tested" in said
    assert re.search(f"warning codex: 9.1.0 .* tested with {TESTED['codex'][0]}", said)
    assert re.search("warning gemini: .* failed: node: not found", said)
    assert "ok hooks: a test call was heard" in said
    assert "ok server: not running" in said
    assert list((sandbox.home / "run").iterdir()) == []


def test_one_approval_is_proved_and_nothing_is_left_of_it(doctor, sandbox, tmp_path):
    (tmp_path / "temporary").mkdir()
    config = 'hold = ["."]\n[projects."~/shpo"]'
    # Not forked, since its processes are known by the environment that they started with.
    code, said = doctor(config=config, command=UNSTUCK, TMPDIR=str(tmp_path / "temporary"))
    assert code == 0 and "ok approval: a test prompt was approved" in said
    assert "warning config: ~/shpo is not a folder" in said
    assert list((tmp_path / "temporary").iterdir()) == []
    assert {each.name for each in sandbox.home.rglob("*")} == {"config.toml", "run"}

    def homes():
        return [(it.info["environ"] or {}).get("HOME") for it in psutil.process_iter(["environ"])]

    until(lambda: str(tmp_path) not in homes(), "the end of its processes")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("import mmap; del mmap.mmap", "module 'mmap' has no attribute 'mmap'"),
        ("import sys; sys.modules['pygls'] = None", "did not start: ModuleNotFoundError: .*pygls"),
    ],
)
def test_an_approval_that_fails_is_a_problem_with_its_cause(doctor, tmp_path, fault, cause):
    (tmp_path / "sitecustomize.py").write_text(fault)
    code, said = doctor(PYTHONPATH=str(tmp_path))
    assert code == 1
    assert re.search(f"problem approval: .*{cause}", said)


def test_a_broken_config_is_a_problem_and_the_other_checks_go_on(doctor, programs):
    for name in ("systemd-inhibit", "caffeinate"):
        programs(name, "echo Access denied >&2; exit 1")
    code, said = doctor(config="countdownMz = 1")
    assert code == 1
    assert re.search("problem config: .*countdownMz", said)
    assert re.search("warning awake: .*Access denied", said)


def test_an_alert_is_sent_only_when_asked_for(doctor, programs, tmp_path):
    programs("tell", f"cat > {tmp_path}/told")
    for name in ("notify-send", "osascript"):
        programs(name, "echo No display >&2; exit 1")
    config = 'desktopAlerts = true\nalertCommand = ["tell"]'
    assert doctor(config=config)[0] == 0
    assert not (tmp_path / "told").exists()
    code, said = doctor("--alert", config=config)
    assert code == 1
    assert re.search("problem alerts: .*No display", said)
    assert json.loads((tmp_path / "told").read_text())["title"] == "Unstuck: a test alert"


def test_an_agent_that_works_with_no_hook_heard_is_named(doctor, sandbox):
    client = sandbox.client()
    agent = client.spawn(sys.executable, puppet.__file__, cliType="claude", name="web")
    agent.until(lambda now: now["atInputBox"])
    assert "ok hooks: web: none heard yet" in doctor()[1]
    agent.call("send", text="run ls")
    agent.until_prompt()
    client.call("server/pause", paused=True)
    _, said = doctor()
    assert "warning hooks: web has had a turn, and no hook was heard" in said
    assert "warning server: automation is paused" in said


def test_the_tested_versions_are_those_that_the_live_tests_install():
    makefile = (Path(__file__).parents[2] / "Makefile").read_text()
    for profile in built_in_profiles():
        if profile.name != "other":
            pins = [f"{name}{by}" for name in profile.programs for by in ("@", "==")]
            assert any(f"{pin}{each}" in makefile for pin in pins for each in TESTED[profile.name])
