"""A special file, an old format or a hang gets a clear message, and blocks nothing else."""

import json
import os

import pytest

from tests.support.client import until
from tests.support.processes import children_named, shell
from unstuck.config.file import load_config
from unstuck.errors import FileError

ASKS = shell('read -p "Continue? [y/N] " reply; echo "got $reply"; cat')


def make_fifo(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    os.mkfifo(path)
    return path


@pytest.mark.parametrize("name", ["config.toml", "profiles/mine.toml"])
def test_a_fifo_in_place_of_a_users_file_is_named(own_sandbox, name):
    fifo = make_fifo(own_sandbox.home / name)
    error = own_sandbox.client().error("agent/spawn", command=["cat"])
    assert error.message == f"{fifo}: is not a regular file"


def test_a_bad_pattern_is_named_as_the_config_spells_it(tmp_path, monkeypatch):
    monkeypatch.setenv("UNSTUCK_HOME", str(tmp_path))
    (tmp_path / "config.toml").write_text('\nallowTools = ["("]\n')
    with pytest.raises(FileError, match=r"line 2: allowTools\[0\]"):
        load_config()


def test_a_config_that_is_linked_to_dev_null_is_empty(own_sandbox):
    own_sandbox.home.mkdir()
    (own_sandbox.home / "config.toml").symlink_to(os.devnull)
    assert own_sandbox.client().spawn("cat").first["approval"]["mode"] == "manual"


def test_fifos_in_place_of_stored_files_hang_nothing_and_let_no_key_through(own_sandbox):
    record = make_fifo(own_sandbox.home / "agents/0.json")
    for name in ("learned/0.json", "audit.jsonl", "timeline.jsonl"):
        make_fifo(own_sandbox.home / name)
    client = own_sandbox.client()
    agent = client.spawn(*ASKS, mode="auto", config={"countdownMs": 0})
    assert "audit.jsonl: is not a regular file" in agent.until_prompt(phase="held")["hold"]
    assert agent.keys == []
    assert client.call("learned/list")["entries"] == []
    assert own_sandbox.run("resume").stderr == f"unstuck: {record}: can't be read\n"


def test_a_fifo_in_place_of_the_servers_log_is_named(own_sandbox):
    fifo = make_fifo(own_sandbox.home / "server.log")
    assert own_sandbox.run("resume").stderr == f"unstuck: {fifo}: is not a regular file\n"


def test_a_name_reaches_the_servers_log_as_text(own_sandbox):
    name = "a\x1b]0;title\x07\nforged"
    own_sandbox.client().spawn("sh", "-c", "exit 1", config={"alertCommand": [name]})
    log = own_sandbox.home / "server.log"
    until(lambda: "forged" in log.read_text(), "a line about the failed alert")
    assert r"a\x1b]0;title\x07\nforged failed: " in log.read_text()
    assert "\x1b" not in log.read_text()


def test_hung_alert_commands_do_not_pile_up(own_sandbox):
    release, told = own_sandbox.folder / "release", own_sandbox.folder / "told"
    script = f"until [ -e {release} ]; do sleep 0.2; done; cat >> {told}"
    own_sandbox.configure(f"alertCommand = {json.dumps(['sh', '-c', script])}\n")
    client = own_sandbox.client()
    server = client.call("server/info")["pid"]
    agents = [client.spawn("false") for _ in range(12)]
    for agent in agents:
        agent.until_state("exited")
    until(lambda: len(children_named("sh", server)) >= 8, "the first alerts")
    client.call("server/info")
    assert len(children_named("sh", server)) == 8
    release.touch()
    until(lambda: told.exists() and told.read_text().count("\n") == 12, "every agent's alert")


@pytest.mark.parametrize("command", ["replay", "explain"])
@pytest.mark.parametrize("layout", [{}, {"indent": 2}, {"indent": 2, "sort_keys": True}])
def test_an_asciicast_of_version_1_is_told_so(tmp_path, own_sandbox, command, layout):
    cast = {"version": 1, "width": 80, "height": 24, "duration": 1, "stdout": [[0.5, "hello"]]}
    (tmp_path / "old.json").write_text(json.dumps(cast, **layout))
    done = own_sandbox.run(command, tmp_path / "old.json")
    assert done.returncode != 0
    assert "old.json: is asciicast version 1, which is not read" in done.stderr
