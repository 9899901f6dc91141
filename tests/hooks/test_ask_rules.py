"""Claude Code's `ask` rules for files, which its dialogs don't name."""

import json
import os

import pytest

from unstuck.agents.places import place_of_cli
from unstuck.agents.starting.launch import Caller, prepare
from unstuck.approve.guard import Guard
from unstuck.guard import Policy
from unstuck.wire.messages import SpawnParams


def asking(*rules):
    return json.dumps({"permissions": {"ask": rules}})


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


@pytest.fixture
def guard_for(home, project):
    def guard_for(*command):
        caller = Caller(str(project), {"HOME": str(home), "PATH": os.defpath})
        launch = prepare(SpawnParams(command=command or ("claude",)), caller)
        where = (launch.profile, launch.request.command, launch.cwd, launch.worktree)
        return Guard(place_of_cli(launch, *where), Policy())

    return guard_for


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("{home}/.claude/settings.json", "claude"),
        ("{home}/.claude/remote-settings.json", "claude"),
        ("{project}/.claude/settings.json", "claude"),
        ("{project}/.claude/settings.local.json", "claude"),
        ("{project}/own.json", "claude --settings own.json"),
        ("{home}/own.json", "npx claude --settings={home}/own.json"),
        ("{home}/c/settings.json", "env CLAUDE_CONFIG_DIR={home}/c claude"),
        ("{home}/managed-settings.d/a.json", "env CLAUDE_CODE_MANAGED_SETTINGS_PATH={home} claude"),
    ],
)
def test_every_scope_counts_as_it_is_now(file, command, guard_for, home, project):
    guard = guard_for(*command.format(home=home).split())
    assert guard.check_edit("db/1.sql") is None
    file = project / file.format(home=home, project=project)
    write(file, asking("Edit(db/**)"))
    assert f"the rule `Edit(db/**)` in {file}" in guard.check_edit("db/1.sql")
    assert guard.check_command("echo a > db/1.sql") and not guard.check_command("cat db/1.sql")
    assert guard_for("codex").check_edit("db/1.sql") is None


@pytest.mark.parametrize(
    ("rule", "held", "passed"),
    [
        ("Edit(*.sql)", "a/b/c.SQL", "a/sql"),
        ("Edit(./package.json)", "package.json", "package.json5"),
        ("Edit(/src/*.py)", "src/a.py", "src/b/a.py"),
        ("Edit(src/**/keys)", "src/keys/a", "src/monkeys"),
        ("Write(db/)", ".claude/worktrees/fix/db/a", "dbs/a"),
        ("Edit(/{project}/db/**)", "db/a", "x/db/a"),
        ("Edit(db/**)", "link/a", "a"),
        ("Edit(a\\(1\\))", "a(1)", "a1"),
        ("Edit", "a", None),
        ("Bash(db/**)", None, "db/a"),
        ("Read(db/**)", None, "db/a"),
    ],
)
def test_patterns(rule, held, passed, guard_for, project):
    (project / "link").symlink_to("db")
    guard = guard_for("claude", "--settings", asking(rule.format(project=project)))
    assert held is None or "sets aside" in guard.check_edit(held)
    assert passed is None or guard.check_edit(passed) is None
    assert guard.check_command("git add -A") is None


def test_a_rule_for_reads_holds_a_read(guard_for):
    guard = guard_for("claude", "--settings", asking("Read(./pay/**)"))
    assert guard.check_tool("Read", "pay/may.csv") and not guard.check_tool("Read", "a.csv")


def test_rules_that_cannot_be_read_hold_every_edit(guard_for, project):
    write(project / ".claude/settings.json", asking("Edit(db/**)")[:-1])
    assert "can't be read" in guard_for().check_edit("a")


def test_a_rule_for_the_notebook_tool_sets_only_notebooks_aside(guard_for):
    guard = guard_for("claude", "--settings", asking("NotebookEdit"))
    assert guard.check_edit("lab/prices.ipynb") and guard.check_edit("lab/prices.py") is None
