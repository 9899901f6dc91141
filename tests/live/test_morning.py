"""The README's night, line by line: three CLIs in a Node project, and no git command."""

import json
import re
import shlex
import subprocess
from contextlib import ExitStack

import pytest

from tests.agentlab.model import Model, Say, Shell
from tests.cli.sandbox import Sandbox
from tests.project.worktrees import GIT_CONFIG
from tests.support.live import LABS, REPOSITORY, real_cli
from tests.support.repositories import contents, git, repository, write

pytestmark = [pytest.mark.live, pytest.mark.timeout(400)]

README = (REPOSITORY / "README.md").read_text().partition("## A night's run")[2]
CONFIG, EVENING, MORNING = re.findall(r"(?s)```\w+\n(.*?)```", README)[:3]
PROJECT = {
    ".gitignore": ".env\nnode_modules/\n",
    ".npmrc": "install-links=true\noffline=true\naudit=false\nfund=false\nupdate-notifier=false\n",
    "package.json": json.dumps(
        {"scripts": {"test": "node test.js"}, "dependencies": {"cents": "file:vendor/cents"}}
    ),
    "vendor/cents/package.json": '{"name": "cents", "version": "1.0.0"}',
    "vendor/cents/index.js": "module.exports = Math.round\n",
    "total.js": "module.exports = price => require('cents')(price)\n",
    "test.js": "require('fs').readFileSync('.env'); require('assert')(require('./total')(100))\n",
}


def total(formula):
    return f"module.exports = price => require('cents')({formula})\n"


def writing(formula):
    return Shell(f"echo {shlex.quote(total(formula).strip())} > total.js")


SCRIPTS = {
    "claude": [writing("price * 1.2"), Say("Tax is added.")],
    "codex": [
        Shell("echo dark > theme.css"),
        Say("The theme is dark."),
    ],
    "gemini": [
        writing("price - 5"),
        Say("The discount is taken off."),
        Shell("git add -A && git commit -qm 'Take the discount off' && git rebase main"),
        writing("(price - 5) * 1.2"),
        Shell("git add -A && GIT_EDITOR=true git rebase --continue"),
        Say("Both are in the total."),
    ],
}


@pytest.fixture
def person():
    """One home with all three CLIs, each of which trusts the project."""
    with real_cli("claude") as lab, ExitStack() as stack:
        home, env = lab.root / "home", {}
        project = home / "shop"
        write(home, {".gitconfig": GIT_CONFIG})
        write(project, {**PROJECT, ".env": "KEY=made-up\n"})
        for cli, script in SCRIPTS.items():
            model = Model(LABS[cli].wire)
            stack.callback(model.server_close)
            stack.callback(model.shutdown)
            env |= LABS[cli].prepare(home, project, model.url)[1]
            for step in script:
                model.reply(step)
        env["PATH"] = lab.env["PATH"]
        subprocess.run(["npm", "install"], cwd=project, env=env, check=True, capture_output=True)
        repository(project, {})
        git(project, "add", "--all")
        git(project, "commit", "-m", "Start")
        sandbox = stack.enter_context(Sandbox(home, env=env, home="unstuck"))
        sandbox.configure(f"countdownMs = 300\nhysteresisMs = 500\n{CONFIG}")
        yield sandbox


def commands(block):
    return [shlex.split(line, comments=True)[1:] for line in block.splitlines()]


def test_one_lands_one_is_mended_and_one_is_discarded_and_had_back(person):
    for words in commands(EVENING):
        done = person.run(*words)
        assert done.returncode == 0, done
    for name in ("tax", "sale", "theme"):
        person.out("wait", name, "--until", "done")
    theme = person.folder / "shop.worktrees/theme"
    files, said = contents(theme), []
    assert {".env", "node_modules/cents/index.js", "theme.css"} <= files.keys()

    for words in commands(MORNING):
        window = person.window(*words, cols=200, rows=100)
        window.until(lambda it=window: "[y/N]" in it.text or "exit=" in it.text, "an answer")
        if "[y/N]" in window.text:
            window.type("y\n")
        said.append((window.exit_code(), window.text))

    assert [code for code, _ in said] == [0, 0, 0, 1, 0, 0, 0, 0], said
    assert "unstuck land tax" in said[0][1]
    assert "sale conflicts with main in total.js" in said[3][1]
    assert (person.project / "total.js").read_text() == total("(price - 5) * 1.2")
    log = git(person.project, "log", "--format=%s").decode().splitlines()
    assert log == ["Take the discount off", "Add tax to the total", "Start"]
    assert git(person.project, "status", "--porcelain") == b""
    assert (contents(theme), [*theme.parent.iterdir()]) == (files, [theme])
    assert person.json("ls")["agents"] == []
