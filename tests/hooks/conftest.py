import asyncio
import json
import os
import tomllib
from pathlib import Path

import pytest

from unstuck.agents.hooks import AgentHooks
from unstuck.agents.starting.launch import Caller, prepare
from unstuck.shapes import Mode
from unstuck.wire.messages import SpawnParams


class Hooked:
    """One launch's hooks, with the test as both the CLI and the session."""

    shell = "/bin/sh"

    def __init__(self, launch):
        self.launch, self.hooks = launch, AgentHooks(launch)
        with self.hooks.added_to(launch.request.command, launch.env) as (self.command, self.env):
            self.heard = asyncio.Queue()
        self.folder = Path(os.environ["UNSTUCK_HOME"], "run", f"hooks-{launch.run}")
        self.listen()
        self._settings = None

    def listen(self):
        self.hooks.listen(lambda event, reply: self.heard.put_nowait((event, reply)))

    @property
    def settings(self):
        """The hooks as the CLI finds them, once, when it starts."""
        if self._settings is None:
            if self.launch.profile.name == "codex":
                text = next(word for word in self.command if word.startswith("hooks="))
                self._settings = tomllib.loads(text)["hooks"]
            else:
                file = Path(self.env["HOME"], ".gemini/extensions/unstuck/hooks/hooks.json")
                file = Path(self.command[2]) if "--settings" in self.command else file
                self._settings = json.loads(file.read_text())["hooks"]
        return self._settings

    async def start_hook(self, name, data=None, **fields):
        event = {"hook_event_name": name, "session_id": "s", "cwd": self.launch.cwd, **fields}
        process = await asyncio.create_subprocess_shell(
            self.settings[name][-1]["hooks"][0]["command"],
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            executable=self.shell,
            env=self.env,
            start_new_session=True,
        )
        process.stdin.write(json.dumps(event).encode() if data is None else data)
        process.stdin.close()
        return process

    async def event(self, name, data=None, **fields):
        process = await self.start_hook(name, data, **fields)
        event, reply = await self.heard.get()
        reply(None)
        assert (await process.stdout.read(), await process.wait()) == (b"", 0)
        return event

    async def call(self, tool, arguments, **fields):
        name = "BeforeTool" if self.launch.profile.name == "gemini" else "PreToolUse"
        return (await self.event(name, tool_name=tool, tool_input=arguments, **fields)).call


@pytest.fixture
async def hooked(tmp_path, home, project, monkeypatch):
    # Longer than a socket's address may be, and in need of quoting.
    monkeypatch.setenv("UNSTUCK_HOME", str(tmp_path / ("it's $a long name " * 6)))
    home.mkdir()
    made = []

    def hooked(*command, mode="auto", **params):
        request = SpawnParams(command=command, mode=Mode(mode), **params)
        env = {"HOME": str(home), "PATH": os.defpath}
        made.append(Hooked(prepare(request, Caller(str(project), env))))
        return made[-1]

    yield hooked
    for each in made:
        each.hooks.close()
