"""The hook's real command against the listener, and with no listener."""

import asyncio
import json
import os
import shlex
import shutil
import signal
from pathlib import Path

import psutil
import pytest

from unstuck import limits
from unstuck.adapters.hooks import UNREACHABLE
from unstuck.agents.hook_listener import LARGE_EVENT_BYTES
from unstuck.agents.hooks import CHECK_EVERY_S, AgentHooks
from unstuck.core.hooks import HookKind, HookReply

STORED = Path(__file__).parents[1] / "stored/0.2.0"
DELETE = {"tool_name": "Bash", "tool_input": {"command": "rm -rf data"}, "tool_use_id": "c1"}


async def decision(hook):
    output, code = await hook.stdout.read(), await hook.wait()
    reply = json.loads(output or "{}")
    said = reply.get("decision") or reply.get("hookSpecificOutput", {}).get("permissionDecision")
    assert code == 0 or (code, said) == (2, "deny")
    return said


async def held(agent):
    name = next(name for name in agent.settings if name in ("PreToolUse", "BeforeTool"))
    hook = await agent.start_hook(name, **DELETE)
    return hook, *await agent.heard.get()


@pytest.mark.parametrize("cli", ["claude", "codex", "gemini"])
async def test_a_reply_reaches_the_cli(hooked, cli):
    hook, _, reply = await held(hooked(cli))
    reply(HookReply("deny", "It deletes `données`.\nReally."))
    assert await decision(hook) == "deny"


@pytest.mark.parametrize(
    ("cli", "env"),
    [("codex", {}), ("gemini", {}), ("claude", {"CLAUDE_CODE_SHELL_PREFIX": "/bin/logged"})],
)
async def test_a_refusal_needs_no_clean_stdout(hooked, tmp_path, cli, env):
    (tmp_path / "start-up").write_text("set -eu; echo hello")
    agent = hooked(cli, env={**env, "BASH_ENV": str(tmp_path / "start-up")})
    agent.shell = shutil.which("bash")
    hook, event, reply = await held(agent)
    assert event.hold_by == "wait"
    reason = "Not `a | b *`,\n\tnor \\c %s $HOME 'é'"
    reply(HookReply("deny", reason))
    out, err = await hook.communicate()
    assert (hook.returncode, err.decode()) == (2, f"Denied: {reason}")
    printed = json.loads(out.removeprefix(b"hello\n"))
    assert reason in printed.get("hookSpecificOutput", printed).values()

    hook, _, _ = await held(agent)
    psutil.Process(hook.pid).children(recursive=True)[-1].kill()
    _, err = await hook.communicate()
    assert (hook.returncode, err.decode()) == (2, f"Denied: {UNREACHABLE}")


@pytest.mark.parametrize("cli", ["claude", "codex", "gemini"])
async def test_the_hooks_of_an_agent_that_the_last_release_started_are_answered(hooked, cli):
    agent = hooked(cli)
    agent.env["UNSTUCK_HOOK"] = str(agent.folder)
    command = json.loads((STORED / "hook-commands.json").read_text())[cli]
    command = command.replace("/FOLDER", shlex.quote(str(agent.folder)))
    name = "BeforeTool" if cli == "gemini" else "PreToolUse"
    agent._settings = {name: [{"hooks": [{"command": command}]}]}
    hook, _, reply = await held(agent)
    reply(HookReply("deny", "Not that"))
    out, _ = await hook.communicate()
    printed = json.loads(out)
    assert hook.returncode == 0
    assert {"deny", "Not that"} <= set(printed.get("hookSpecificOutput", printed).values())


async def test_a_call_with_no_id_is_known_again_by_the_next_server(hooked):
    agent = hooked("gemini")
    hooks = [await agent.start_hook("BeforeTool", tool_name="glob", tool_input={}) for _ in "ab"]
    first = {(await agent.heard.get())[0].call_id for _ in hooks}
    agent.hooks._listener.close()
    agent.hooks = AgentHooks(agent.launch)
    agent.listen()
    again = [await agent.heard.get() for _ in hooks]
    assert len(first) == 2 and {event.call_id for event, _ in again} == first
    for _, reply in again:
        reply(None)
    assert [await decision(each) for each in hooks] == [None, None]


@pytest.mark.parametrize(
    ("command", "mode", "expected"),
    [
        (["claude"], "auto", "ask"),
        (["claude", "--permission-mode=dontAsk"], "auto", "deny"),
        (["claude", "-p", "go"], "auto", "deny"),
        (["codex"], "unattended", "deny"),
        (["gemini"], "auto", "deny"),
        (["codex"], "manual", None),
    ],
)
async def test_the_shell_answers_for_a_killed_hook(hooked, command, mode, expected):
    agent = hooked(*command, mode=mode)
    hook, event, _ = await held(agent)
    psutil.Process(hook.pid).children(recursive=True)[-1].kill()
    assert await decision(hook) == expected
    lost, _ = await agent.heard.get()
    assert (lost.kind, lost.number, lost.call_id) == (HookKind.HOOK_LOST, event.number, "c1")


async def test_a_held_call_outlasts_the_hooks_patience_but_a_missing_server_does_not(hooked):
    waiting, silent, gone, deleted = (hooked("codex") for _ in range(4))
    hook, _, reply = await held(waiting)
    asyncio.get_running_loop().remove_reader(silent.hooks._listener._socket)
    (gone.folder / "socket").unlink()
    shutil.rmtree(deleted.folder)
    others = [await each.start_hook("PreToolUse", **DELETE) for each in (silent, gone, deleted)]
    assert [await decision(each) for each in others] == ["deny"] * 3
    for each in (gone, deleted):
        assert await decision(await each.start_hook("Stop")) is None
    reply(None)
    assert await decision(hook) is None


async def test_with_no_server_calls_pass_only_while_they_are_not_guarded(hooked):
    agent = hooked("codex")
    agent.hooks.set_guarding(on=False)
    (agent.folder / "socket").unlink()
    assert await decision(await agent.start_hook("PreToolUse", **DELETE)) is None
    agent.hooks.set_guarding(on=True)
    assert not (agent.folder / "unguarded").exists()


async def test_a_new_server_gets_the_call_that_the_old_one_held(hooked):
    agent = hooked("codex", mode="manual")
    agent.hooks.set_guarding(on=True)
    hook, first, _ = await held(agent)
    agent.hooks._listener.close()
    agent.hooks = AgentHooks(agent.launch)
    agent.listen()
    again, reply = await agent.heard.get()
    assert again.call == first.call and again.number > first.number
    assert not (agent.folder / "unguarded").exists()
    reply(None)
    assert await decision(hook) is None


async def test_a_deleted_folder_is_made_again(hooked):
    agent = hooked("codex")
    shutil.rmtree(os.environ["UNSTUCK_HOME"])
    agent.hooks._checked_at -= CHECK_EVERY_S
    agent.hooks.keep_listening()
    assert (await agent.call("Bash", {"command": "ls"})).command == "ls"


async def test_a_fault_in_the_session_does_not_let_the_call_through(hooked):
    agent = hooked("codex")
    agent.hooks._hear = lambda event, reply: 1 / 0
    assert await decision(await agent.start_hook("PreToolUse", **DELETE)) == "deny"


async def test_a_hook_killed_with_its_shell_is_reported(hooked):
    agent = hooked("codex")
    hook, _, reply = await held(agent)
    os.killpg(hook.pid, signal.SIGKILL)
    assert (await agent.heard.get())[0].kind is HookKind.HOOK_LOST
    reply(None)
    await hook.wait()


@pytest.mark.parametrize(
    "data",
    [b"", b"\xff{", b"[]", b"[" * 99_999, b'{"hook_event_name": "Stop"}', b'{"tool_name": 1}', 0],
    ids=range(7),
)
async def test_an_unreadable_event_before_a_call_is_a_call_with_a_fault(hooked, data):
    data = b" " * (limits.HOOK_EVENT_BYTES + 1) if data == 0 else data
    event = await hooked("claude").event("PreToolUse", data)
    assert event.kind is HookKind.CALL
    assert event.call.fault.startswith("The call can't be read: ")


async def test_how_a_call_can_be_held(hooked):
    async def hold_by(agent, name="PreToolUse", **fields):
        return (await agent.event(name, **DELETE, **fields)).hold_by

    claude, gemini = hooked("claude"), hooked("gemini")
    assert await hold_by(claude, permission_mode="acceptEdits") == "ask"
    assert await hold_by(claude, permission_mode="dontAsk") == "deny"
    assert await hold_by(hooked("codex")) == "wait"
    assert await hold_by(hooked("gemini", "-p", "go"), "BeforeTool") == "deny"
    assert await hold_by(gemini, "BeforeTool") == "wait"
    assert await hold_by(hooked("claude", "-p", "go")) == "deny"
    assert await hold_by(hooked("claude", env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"})) == "wait"
    claude.hooks.conversation = "s"
    assert await hold_by(claude, session_id="nested") == "deny"


@pytest.mark.parametrize("can_fork", [True, False])
async def test_a_large_event_is_read_in_a_child_if_there_can_be_one(hooked, monkeypatch, can_fork):
    forks, fork = [], os.fork

    def counted():
        forks.append(1)
        if not can_fork:
            raise BlockingIOError
        return fork()

    agent, command = hooked("claude"), "echo " + "a" * LARGE_EVENT_BYTES
    monkeypatch.setattr(os, "fork", counted)
    hook = await agent.start_hook("PreToolUse", tool_name="Bash", tool_input={"command": command})
    event, reply = await agent.heard.get()
    reply(HookReply("deny", "No."))
    assert (event.call.command, len(forks), await decision(hook)) == (command, 1, "deny")
