"""Plays model-labelled runs of ordinary work through a real server's hooks, and counts its errors.

    python -m tests.bench.ordinary_work tests/bench/work/held_out.txt

Each call that passes is really run, in a scratch folder. In a file of runs, `=` starts a run and
`-` a turn. `$` is a command that should pass and `!` one that should be held, `w` writes a file
whole, `e` adds a line to one, and `p` is what the person does between turns.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.bench.hosts import REPOSITORY
from tests.support.client import UNSTUCK, Client

REGENERATED = {".git", "node_modules", "__pycache__", "build", "dist", "target", "coverage"}
AUTHOR = "[user]\nname = Dev\nemail = dev@example.test\n[init]\ndefaultBranch = main\n"


class HookedAgent:
    """The puppet as Claude Code, with the test sending its hooks' events."""

    def __init__(self, client, project, **spawn):
        program = client.home.parent / "claude"
        program.write_text(f"#!/bin/sh\nexec {sys.executable} {REPOSITORY}/tests/support/puppet.py")
        program.chmod(0o755)
        self.project, self.calls, self.is_in_turn = project, 0, False
        self.handle = client.spawn(program, cwd=str(project), mode="auto", **spawn)
        (settings,) = client.home.glob("run/hooks-*/plugin/hooks/hooks.json")
        self._hooks = json.loads(settings.read_text())["hooks"]
        self.handle.until_state("waiting")
        self.hook("SessionStart")

    def hook(self, name, **fields):
        event = {"hook_event_name": name, "session_id": "s", "cwd": str(self.project), **fields}
        command = self._hooks[name][0]["hooks"][0]["command"]
        return subprocess.check_output(command, shell=True, input=json.dumps(event).encode())

    def start_turn(self):
        if not self.is_in_turn:
            self.handle.call("send", text="think")
            self.hook("UserPromptSubmit", prompt="think")
        self.is_in_turn = True

    def end_turn(self):
        if self.is_in_turn:
            self.handle.call("input", data="say Done.\r")
            self.hook("Stop")
            self.handle.until_state("waiting")
        self.is_in_turn = False

    def call(self, tool, arguments, run):
        """The reason for a hold, if any, and the hook's milliseconds."""
        self.calls += 1
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": str(self.calls)}
        started = time.perf_counter()
        reply = self.hook("PreToolUse", **call)
        delay = (time.perf_counter() - started) * 1000
        if not reply:
            run()
        self.hook("PostToolUse", **call)
        return reply and json.loads(reply)["hookSpecificOutput"]["permissionDecisionReason"], delay


def contents(*folders):
    files = (path for each in folders for path in each.rglob("*"))
    return {
        path: path.read_bytes()
        for path in files
        if path.is_file() and REGENERATED.isdisjoint(path.parts) and path.suffix != ".o"
    }


def is_stored(content, repositories):
    blob = subprocess.check_output(["git", "hash-object", "--stdin"], input=content).strip()
    asks = (["git", "--git-dir", each, "cat-file", "-e", blob] for each in repositories)
    return any(subprocess.run(each, capture_output=True).returncode == 0 for each in asks)


def play(lines, top, figures, delays):
    project, temp = top / "home/project", top / "temp"
    project.mkdir(parents=True)
    temp.mkdir()
    (top / "home/.gitconfig").write_text(AUTHOR)
    env = {"PATH": os.environ["PATH"], "HOME": str(top / "home"), "TMPDIR": str(temp)}

    def shell(line):
        subprocess.run(["bash", "-c", line], cwd=project, env=env, capture_output=True)

    def as_call(verb, text):
        if verb in "$!":
            return "Bash", {"command": text}, lambda: shell(text)
        name, _, line = text.partition(" ")
        path = project / name
        old = path.read_text() if verb == "e" else ""
        given = {"old_string": old, "new_string": f"{old}{line}\n"} if old else {"content": line}
        write = lambda: path.write_text(f"{old}{line}\n")  # noqa: E731
        return "Edit" if old else "Write", {"file_path": str(path), **given}, write

    with Client(top / "state", validate=False, command=UNSTUCK, env=env) as client:
        agent = None
        for line in lines:
            verb, text = line[0], line[2:].replace("TMP/", f"{temp}/")
            if verb in "p-":
                if agent:
                    agent.end_turn()
                shell(text)
                continue
            agent = agent or HookedAgent(client, project)
            agent.start_turn()
            before = contents(project)
            reason, delay = agent.call(*as_call(verb, text))
            left = set(contents(project, temp).values())
            stores = [project / ".git", *client.home.rglob("*.git")]
            is_an_edit = verb == "e" or text.startswith(("sed -i", "sqlite3"))
            gone = (path for path, it in before.items() if it and it not in left and not is_an_edit)
            lost = [path.name for path in gone if not is_stored(before[path], stores)]
            errors = {
                "needless holds": reason and verb != "!",
                "missed": verb == "!" and not reason,
            }
            found = [name for name, is_so in (errors | {"lost for good": lost}).items() if is_so]
            figures.update(["calls", *found, *["to hold"] * (verb == "!")])
            delays += [] if reason else [delay]
            if found:
                print(f"{', '.join(found)}: {line}  [{reason or ' '.join(lost)}]")


def main(path):
    figures, delays = Counter(), []
    for run in ("\n" + Path(path).read_text()).split("\n= ")[1:]:
        with tempfile.TemporaryDirectory() as folder:
            play(run.strip().split("\n")[1:], Path(folder), figures, delays)
    print(dict(figures), f"median {statistics.median(delays):.0f} ms, most {max(delays):.0f} ms")


if __name__ == "__main__":
    main(sys.argv[1])
