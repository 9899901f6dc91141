"""Plays Claude Code's part against the shared server: its hooks, its screens and its edits."""

import itertools
import json
import resource
import statistics
import subprocess
import time
import uuid
from pathlib import Path

from tests.bench import hosts
from tests.session import chrome
from tests.support.client import until
from tests.support.repositories import repository

CALLS = 100
COMMAND = "git status --short && npm test -- --run | tail -20"
TURNS, CALLS_A_TURN, FILES = 3, 10, 2500


class StandIn:
    def __init__(self, server, files, **config):
        folder = server.sandbox.folder
        self.project = repository(folder / "work", files)
        (folder / "claude").write_text("#!/bin/sh\nstty raw -echo; exec sleep 600\n")
        (folder / "claude").chmod(0o755)
        request = {"cwd": str(self.project), "mode": "auto", "config": config}
        self.agent = server.spawn([folder / "claude"], **request)
        settings = next(server.sandbox.home.glob("run/hooks-*/plugin/hooks/hooks.json"), None)
        self._hooks = json.loads(settings.read_text())["hooks"] if settings else {}
        self._session = str(uuid.uuid4())
        self._transcript = folder / f".claude/projects/work/{self._session}.jsonl"
        self._transcript.parent.mkdir(parents=True)
        self._transcript.touch()
        self._numbers = itertools.count()
        self.draw(chrome.box())
        self.hook("SessionStart")

    def draw(self, screen):
        Path(f"/proc/{self.agent.pid}/fd/1").write_text(screen)

    def hook(self, name, **fields):
        """The milliseconds that the CLI would wait for it."""
        about = {"session_id": self._session, "transcript_path": str(self._transcript)}
        event = {"hook_event_name": name, "cwd": str(self.project), **about, **fields}
        started = time.perf_counter()
        if name in self._hooks:
            command = self._hooks[name][0]["hooks"][0]["command"]
            assert not subprocess.check_output(
                command, shell=True, input=json.dumps(event).encode()
            )
        return (time.perf_counter() - started) * 1000

    def call(self):
        """A command that changes a file. Returns the waits before it and after it."""
        number = next(self._numbers)
        call = {"tool_name": "Bash", "tool_input": {"command": f"{COMMAND}{number}"}}
        usage = {"input_tokens": 900, "output_tokens": 100}
        message = {"id": f"msg_{number}", "model": "claude-sonnet-4-5", "usage": usage}
        at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        with self._transcript.open("a") as file:
            print(json.dumps({"type": "assistant", "timestamp": at, "message": message}), file=file)
        before = self.hook("PreToolUse", tool_use_id=str(number), **call)
        (self.project / f"made{number % 5}.py").write_text(f"# {number}\n")
        return before, self.hook("PostToolUse", tool_use_id=str(number), **call)

    def turn(self):
        self.hook("UserPromptSubmit", prompt="Do it")
        self.draw(chrome.thinking())
        self.agent.until_state("thinking")
        for seconds in range(CALLS_A_TURN):
            self.draw(chrome.thinking(seconds))
            self.call()
        self.draw(chrome.box("❯ Do it", "", "● Done."))
        self.hook("Stop", last_assistant_message="Done.")
        self.agent.until(lambda now: now["attention"] == "done")


def measure_calls():
    """The median milliseconds before a call that passes, and after it."""
    with hosts.shared() as server:
        cli = StandIn(server, {"README.md": "shop"})
        times = [cli.call() for _ in range(CALLS)]
        assert cli.agent.call("snapshot")["approval"]["coverage"] == "calls"
    return [statistics.median(each) for each in zip(*times, strict=True)]


def measure_turn(**config):
    """CPU seconds of one turn: the server's, its children's and the hook programs'."""
    with hosts.shared("hysteresisMs = 200") as server:
        files = {f"part{n // 50}/file{n}.py": f"# {n}\n" * 30 for n in range(FILES)}
        cli = StandIn(server, files, **config)

        def spent():
            until(lambda: hosts.percent_of_a_core(0.5, [server.pid])[0] < 0.5, "the server's rest")
            hooks = resource.getrusage(resource.RUSAGE_CHILDREN)
            return hosts.cpu_with_children(server.pid) + hooks.ru_utime + hooks.ru_stime

        cli.turn()
        before = spent()
        for _ in range(TURNS):
            cli.turn()
        return (spent() - before) / TURNS, cli.agent.call("snapshot")
