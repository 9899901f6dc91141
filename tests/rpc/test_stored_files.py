"""The user's config, and what the server keeps across restarts."""

import json
import stat
from concurrent.futures import ProcessPoolExecutor

import pytest

from tests.support.client import Client, until
from tests.support.processes import is_running, shell
from unstuck.config.file import load_config
from unstuck.errors import FileError
from unstuck.store.rotating_log import RotatingLog
from unstuck.wire.guarding import Verdict

CONFIG = 'mode = "auto"\ncountdownMs = 500\nhold = ["^make deploy"]\n\n[keys]\nprefix = "ctrl+b"\n'
ASKS = shell('read -p "Shall I carry on? " reply; echo "got $reply"; cat')


@pytest.fixture
def config_from(home, monkeypatch):
    monkeypatch.setenv("UNSTUCK_HOME", str(home))
    home.mkdir()

    def load(data):
        (home / "config.toml").write_bytes(data if isinstance(data, bytes) else data.encode())
        return load_config()

    return load


@pytest.mark.parametrize(
    "saved",
    [
        CONFIG.encode("utf-8-sig"),
        CONFIG.encode("utf-16"),
        CONFIG.replace("\n", "\r\n"),
        CONFIG.replace("auto", "Auto"),
        CONFIG.rstrip(),
        f"version = 1\n{CONFIG}",
    ],
)
def test_a_config_reads_the_same_however_it_was_saved(config_from, saved):
    assert config_from(saved) == config_from(CONFIG)


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (
            CONFIG.replace("countdownMs", "countdown_ms"),
            "line 2: countdown_ms: .* mean countdownMs",
        ),
        (CONFIG.replace("500", '"500"'), "line 2: countdownMs: expected a whole number"),
        (CONFIG.replace("500", "-1"), "line 2: countdownMs: must be at least 0"),
        (CONFIG.replace("^make", "(make"), r"line 3: hold\[0\]: not a valid regular"),
        ("mode = auto", "line 1: Invalid value; text needs quotes"),
        (CONFIG[:-5], "line 6: "),
        (b"# caf\xe9\n", "line 1: is not UTF-8"),
        ("version = 2", "line 1: version: format 2 needs a newer"),
    ],
)
def test_a_broken_config_is_named_with_its_line_and_cause(config_from, saved, message):
    with pytest.raises(FileError, match=f"config.toml, {message}"):
        config_from(saved)


def test_defaults_then_the_config_then_the_request(home, client, config_from):
    running = client.spawn("cat")
    config_from(CONFIG)
    assert client.spawn("cat").first["approval"]["mode"] == "auto"
    assert client.spawn("cat", mode="manual").first["approval"]["mode"] == "manual"
    (home / "config.toml").write_text("mode = ")
    assert "config.toml, line 1" in client.error("agent/spawn", command=["cat"]).message
    assert running.call("snapshot")["exitCode"] is None


def test_a_file_in_the_project_is_no_config(client, project):
    for name in ("config.toml", ".unstuck.toml", "unstuck.toml"):
        (project / name).write_text('mode = "unattended"\nallow = [".*"]')
    assert client.spawn("cat").first["approval"]["mode"] == "manual"
    assert client.call("guard/check", command="rm -rf src", cwd=str(project))["hold"]


def test_what_is_learned_outlives_the_server_until_it_is_forgotten(home):
    with Client(home) as client:
        agent = client.spawn(*ASKS)
        agent.until_prompt()
        agent.call("input", data="yes\r")
        agent.until_action("learn")
    with Client(home) as client:
        client.spawn(*ASKS, mode="auto", config={"countdownMs": 0}).until_shown("got yes")
        [entry] = client.call("learned/list")["entries"]
        assert (entry["text"], entry["keys"]) == ("Shall I carry on?", "yes\r")
        client.call("learned/forget", id=entry["id"])
        assert client.call("learned/list")["entries"] == []
        assert [each["action"] for each in client.call("agent/history")["actions"]] == [
            "learn",
            "approve",
        ]


def test_a_command_is_allowed_in_one_project_only(client, puppet, project, home):
    agent = puppet("git reset --hard")
    agent.call("guard/allow", promptId=agent.until_prompt()["id"])
    agent.until_shown("allowed by '1'")
    for cwd, held in ((project, False), (home, True)):
        assert (
            bool(client.call("guard/check", command="git reset --hard", cwd=str(cwd))["hold"])
            == held
        )


def test_stored_files_are_private_and_versioned(client, puppet, home):
    agent = puppet("git reset --hard", env={"SHOP_TOKEN": "hunter2"})
    agent.call("guard/allow", promptId=agent.until_prompt()["id"])
    until((home / "turns.jsonl").exists, "the turn's record")
    files = [path for path in home.rglob("*") if path.is_file() and path.suffix != ".tmp"]
    kinds = sorted(path.relative_to(home).parts[0] for path in files)
    assert kinds == ["agents", "audit.jsonl", "learned", "timeline.jsonl", "turns.jsonl"]
    for path in files:
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        assert {json.loads(line)["version"] for line in path.read_text().splitlines()} == {1}
        assert "hunter2" not in path.read_text()
    assert stat.S_IMODE(home.stat().st_mode) == 0o700


def test_a_torn_line_loses_no_other(tmp_path):
    log = RotatingLog(tmp_path / "log", Verdict)
    log.append(Verdict("before"))
    with log.path.open("a") as file:
        file.write('{"version": 1, "ho')
    log.append(Verdict("after"))
    assert [each.hold for each in log.newest_first()] == ["after", "before"]


def append_many(path, writer):
    for number in range(500):
        RotatingLog(path, Verdict, rotate_at=20_000).append(Verdict(f"{writer} {number}"))


def test_several_writers_share_a_log_through_its_rotations(tmp_path):
    with ProcessPoolExecutor(4) as pool:
        list(pool.map(append_many, [tmp_path / "log"] * 4, "abcd"))
    assert (tmp_path / "log.2").exists()
    assert (
        len({each.hold for each in RotatingLog(tmp_path / "log", Verdict).newest_first()}) == 2000
    )


def test_resume_takes_the_agents_of_a_dead_server_once(home, client):
    stubborn = shell("trap '' HUP; echo $SHOP; while :; do sleep 1; done")
    agent = client.spawn(*stubborn, name="Shop", mode="auto", until="3am", env={"SHOP": "open"})
    agent.until_shown("open")
    client.spawn("cat", name="Gone").call("kill")
    with Client(home) as second, Client(home) as third:
        assert second.call("agent/resume")["agents"] == []
        client.process.kill()
        client.process.wait()
        asked = [(each, each.start("agent/resume")) for each in (second, third)]
        [(owner, back)] = [
            (each, one) for each, request in asked for one in each.result(request)["agents"]
        ]
        assert (back["name"], back["approval"]) == ("Shop", agent.first["approval"])
        assert not is_running(agent.pid)
        until(lambda: "open" in owner.call("agent/snapshot", agentId="a1", screen=True)["screen"])
    with Client(home) as last:
        assert last.call("agent/resume")["agents"] == []


def test_an_agent_that_can_not_be_resumed_stays_stored(home, project):
    with Client(home) as client:
        client.spawn("cat", cwd=str(project), name="Shop")
        client.process.terminate()
        client.process.wait()
    project.rmdir()
    with Client(home) as client:
        assert "does not exist" in client.call("agent/resume")["failures"][0]
        project.mkdir()
        assert len(client.call("agent/resume", names=["Shop"])["agents"]) == 1
