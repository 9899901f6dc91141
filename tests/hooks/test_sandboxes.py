"""A CLI that a sandbox confines keeps its hooks, or starts without any that would deny all."""

import json
import shlex
from itertools import pairwise

import pytest

from unstuck.agents.starting.launch import Caller, prepare
from unstuck.agents.starting.sandboxes import confinement_of
from unstuck.wire.messages import SpawnParams


@pytest.mark.parametrize(
    ("given", "start"),
    [
        ("bwrap --ro-bind / / --setenv A claude --chdir . claude", None),
        ("bwrap --dev-bind / / --overlay-src a --overlay b c /mnt -- npx claude", None),
        ("srt claude", "srt -- claude"),
        ("srt -d --settings mine.json -- claude", None),
        ("npx @anthropic-ai/sandbox-runtime claude", "npx @anthropic-ai/sandbox-runtime -- claude"),
    ],
)
async def test_the_hooks_option_goes_to_the_cli(hooked, given, start):
    cli = hooked(*given.split(), "--model", "opus")
    added = ["--settings", cli.command[-3], "--model", "opus"]
    words, log = (start or given).split(), str(cli.folder / "usage.jsonl")
    if words[0] == "bwrap":
        at = words.index("--") if "--" in words else -1
        words[at:at] = ["--bind-try", log, log]
    assert (cli.command, cli.hooks.obstacle) == ([*words, *added], None)


async def test_srt_takes_a_script(hooked):
    *launcher, script = hooked("srt", "-c", "cd . && claude go").command
    assert launcher == ["srt", "-c"] and script.startswith("cd . && claude --settings ")


async def test_an_option_that_srt_takes_is_not_moved_to_the_cli(hooked):
    assert hooked("srt", "claude", "-d").command == ["srt", "claude", "-d"]


@pytest.mark.parametrize("is_open", [True, False])
async def test_srt_gets_hooks_only_if_it_lets_them_open_their_socket(hooked, home, is_open):
    network = {"allowedDomains": ["example.com"], "allowAllUnixSockets": is_open}
    (home / ".srt-settings.json").write_text(json.dumps({"network": network}))
    cli = hooked("srt", "claude")
    assert ("--settings" in cli.command) == is_open
    assert is_open or "allowAllUnixSockets" in cli.hooks.obstacle


async def test_nono_may_read_the_hook(hooked):
    cli = hooked("nono", "--theme", "plain", "run", "--profile", "codex", "--", "codex")
    own = cli.command[: cli.command.index("--")]
    assert cli.launch.profile.name == "codex" and ("--read", str(cli.folder)) in pairwise(own)


async def test_bubblewrap_is_given_what_it_would_hide_from_the_hook(hooked, tmp_path):
    hiding = ["bwrap", "--ro-bind", "/", "/", "--tmpfs", str(tmp_path)]
    cli = hooked(*hiding, "--clearenv", "gemini")
    folder = str(cli.folder)
    assert cli.command[: len(hiding)] == hiding
    assert shlex.join(["--ro-bind", folder, folder, "--clearenv"]) in shlex.join(cli.command)
    assert ("--setenv", "GEMINI_CLI_UNSTUCK_HOOK") in pairwise(cli.command)


@pytest.mark.parametrize(
    ("command", "start"),
    [
        ("claude", ""),
        ("timeout 8h bwrap --bind 'a b' /a claude -c", "cd /srv && bwrap --bind 'a b' /a --"),
        ("srt nono run -p x -- codex", "cd /srv && srt -- nono run -p x --"),
        (
            "npx @anthropic-ai/sandbox-runtime claude",
            "cd /srv && npx @anthropic-ai/sandbox-runtime --",
        ),
        (
            """sh -c 'make; cd shop; export A=1; bwrap --bind "$PWD" /a claude'""",
            'cd /srv/shop && export A=1 && bwrap --bind "$PWD" /a --',
        ),
    ],
)
def test_a_check_is_confined_as_its_agent_is(home, monkeypatch, command, start):
    monkeypatch.setenv("UNSTUCK_HOME", str(home))
    launch = prepare(SpawnParams(tuple(shlex.split(command))), Caller("/srv", {}))
    assert confinement_of(launch) == start
