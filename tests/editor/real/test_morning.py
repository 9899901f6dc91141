"""Three real CLIs do a night in a Node project, and a person ends it with no git command."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from tests.agentlab.model import Say, Shell
from tests.editor.machine import until
from tests.editor.real.clis import TITLES
from tests.editor.scene import Agent
from tests.editor.workbench import press
from tests.support.repositories import git, write

PACKAGE = {
    "name": "shop",
    "scripts": {"test": "node check.js"},
    "dependencies": {"money": "file:vendor/money"},
}
FILES = {
    ".gitignore": ".env\nnode_modules\npackage-lock.json\n",
    "package.json": json.dumps(PACKAGE),
    "vendor/money/package.json": '{"name": "money", "version": "1.0.0"}',
    "vendor/money/index.js": "",
    "check.js": 'require("money"); require("fs").readFileSync(".env");\n',
    "sale.txt": "none\n",
}
CONFIG = """countdownMs = 100
[projects."{project}"]
setup = "npm install --offline --no-audit"
verify = "npm test"
"""
NIGHT = {
    "gemini": ("spring", "echo spring >> sale.txt"),
    "claude": ("autumn", "echo autumn >> sale.txt"),
    "codex": ("junk", "touch junk.txt"),
}
MENDING = "git add -A && git commit -qm Autumn && git rebase main"
RESOLVING = "printf 'none\\nspring\\nautumn\\n' > sale.txt"


@pytest.fixture
def shop(machine):
    project = machine.project
    write(project, FILES)
    git(project, "config", "user.name", "Ada")
    git(project, "config", "user.email", "ada@example.com")
    git(project, "add", *FILES)
    git(project, "commit", "-m", "Open the shop")
    (project / ".env").write_text("CURRENCY=EUR\n")
    machine.configure(CONFIG.format(project=project))
    yield project
    machine.configure("")
    shutil.rmtree(project.with_name("shop.worktrees"), ignore_errors=True)


def start(bench, scene, cli, name):
    bench.command("Unstuck: Start Agent")
    bench.pick("In a worktree of its own…")
    bench.enter("Start Agent", name)
    bench.pick(TITLES[cli])
    bench.pick("Auto")
    listed = lambda: [it for it in scene.call("agent/list")["agents"] if it["name"] == name]  # noqa: E731
    return Agent(scene.call, until(listed)[0]["agentId"])


def test_one_lands_one_is_mended_and_one_is_discarded(bench, scene, models, shop):
    for cli, (name, command) in NIGHT.items():
        models[cli].drop_replies()
        models[cli].reply(Shell(command))
        models[cli].reply(Say("It is written."))
        agent = start(bench, scene, cli, name)
        agent.call("agent/send", text=f"Add the {name} sale", queue=True)
    spring, autumn, junk = (bench.card(name) for name, _ in NIGHT.values())
    for card in (spring, autumn, junk):
        expect(card).to_contain_text("Checked")
    bench.command("Notifications: Clear All Notifications")

    press(spring, "Land")
    expect(bench.dialog).to_contain_text("npm test")
    press(bench.dialog, "Land")
    expect(spring).to_have_count(0)
    assert (shop / "sale.txt").read_text() == "none\nspring\n"

    go_on = "git add -A && GIT_EDITOR=true git rebase --continue"
    for reply in (Shell(MENDING), Shell(RESOLVING), Shell(go_on), Say("Both sales are kept.")):
        models["claude"].reply(reply)
    press(autumn, "Land")
    expect(bench.dialog).to_contain_text("sale.txt")
    press(bench.dialog, "Queue the Mending")
    expect(autumn).to_contain_text("Both sales are kept.")
    expect(autumn).to_contain_text("Checked")
    press(autumn, "Land")
    press(bench.dialog, "Land")
    expect(bench.toast("Landed autumn")).to_be_visible()
    expect(autumn).to_have_count(0)
    assert (shop / "sale.txt").read_text() == "none\nspring\nautumn\n"

    unwanted = shop.with_name("shop.worktrees") / "junk/junk.txt"
    bench.command("Notifications: Clear All Notifications")
    press(junk, "Discard")
    press(bench.dialog, "Discard")
    expect(bench.toast("Discarded junk")).to_be_visible()
    assert not unwanted.exists()
    expect(bench.toasts).to_have_count(1)
    press(bench.toast("Discarded junk"), "Bring It Back")
    until(unwanted.exists)
