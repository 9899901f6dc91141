"""A user's TOML file alone adds a CLI."""

import sys

import pytest

PROFILE = r"""
version = 1
title = "Shopbot"

[guard]
programs = ["shopbot"]
heldFlags = ["--reckless"]
settings = [".Shopbot"]

[launch]
resume = "--reopen"
sessionFlag = "--chat"
conversationFile = "~/.shopbot/*/{id}.txt"

[[dialog]]
name = "shell-prompt"
kind = "command"
says = '(?P<question>Run this command\?)'
subject = '^Run this command\?\n(?P<subject>(?:  \| .*\n)+)'
gutter = '^  \| (?P<row>.*)'
margin = 4
approve = '^Yes$'
pick = "digit"
"""

SHOPBOT = r"""
import sys, tty
from pathlib import Path

tty.setcbreak(0)
flag, id, *task = sys.argv[1:]
chat = Path.home() / ".shopbot/chats" / f"{id}.txt"
if flag == "--reopen":
    print(f"Reopened [{chat.read_text()}] with {len(task)} new tasks")
else:
    print(f"Run this command?\n  | {task[0]}\n\n> 1. Yes\n  2. No")
    key = sys.stdin.read(1)
    chat.parent.mkdir(parents=True, exist_ok=True)
    chat.write_text(task[0])
    print(f"\x1b[2J\x1b[HAnswered {key}")
sys.stdin.read()
"""


@pytest.fixture
def profile(home):
    (home / "profiles").mkdir(parents=True, exist_ok=True)
    (home / "profiles/shopbot.toml").write_text(PROFILE)
    return home / "profiles/shopbot.toml"


@pytest.fixture
def shopbot(client, profile, tmp_path):
    program = tmp_path / "shopbot"
    program.write_text(f"#!{sys.executable}{SHOPBOT}")
    program.chmod(0o755)
    return lambda task: client.spawn(program, task, mode="auto", env={"HOME": str(tmp_path / "me")})


def test_it_is_detected_approved_and_resumed_into_its_own_conversation(shopbot):
    agents = {task: shopbot(task) for task in ("git status", "git diff")}
    for agent in agents.values():
        assert agent.first["cliType"] == "shopbot"
        agent.until_shown("Answered 1")
    for task, agent in agents.items():
        agent.call("restart")
        agent.until_shown(f"Reopened [{task}] with 0 new tasks")
        assert agent.keys == ["1"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('adapter = "base"', "shopbot.toml: adapter: no adapter is named 'base'; there are "),
        ('guard.heldFlags = ["yes"]', "expected a flag such as --yes, got 'yes'"),
        ('guard.programs = ["shop bot"]', "expected a name with no folder"),
        ('launch = {resume = "-r", conversationFile = "chat.txt"}', "expected a path with {id}"),
    ],
)
def test_a_mistake_in_it_is_named_and_nothing_starts(client, profile, line, cause):
    profile.write_text(f"version = 1\n{line}\n")
    assert cause in client.error("agent/spawn", command=["cat"], cliType="shopbot").message
    assert client.call("agent/list")["agents"] == []


@pytest.mark.parametrize("command", ["shopbot --reckless", "shopbot login", "touch .shopbot/rules"])
def test_the_guard_protects_its_names(client, request, command):
    assert client.call("guard/check", command=command)["hold"] is None
    agent = request.getfixturevalue("shopbot")(command)
    reason = client.call("guard/check", command=command)["hold"]
    assert "agent's" in reason
    assert agent.until_prompt(phase="held")["hold"] == reason
