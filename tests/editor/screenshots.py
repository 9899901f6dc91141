"""`make screenshots`: the pictures in docs/images, of five real agents on the scripted model.

They look best with the fonts Inter, JetBrains Mono and Symbola installed.
"""

import json
from pathlib import Path

import pytest
from attrs import frozen
from playwright.sync_api import expect

from tests.agentlab import claude, codex, gemini
from tests.agentlab.model import Hang, Model, Say, Shell, Think
from tests.editor.machine import TOOLS, Machine
from tests.editor.scene import Scene

ROOT = Path(__file__).parents[2]
LOOK = {
    "terminal.integrated.defaultLocation": "editor",
    "terminal.integrated.fontFamily": "JetBrains Mono, Symbola, monospace",
    "terminal.integrated.minimumContrastRatio": 1,
    "editor.fontFamily": "JetBrains Mono, monospace",
    "window.commandCenter": False,
    "workbench.layoutControl.enabled": False,
}
SIDE_BAR_WIDTH = 430
REBASED = """I rebased `fix/cart-total` on `main` and resolved two conflicts:

- `src/cart/total.ts`: kept the new rounding, and applied the discount before tax
- `src/cart/total.test.ts`: kept the cases from both sides

All 48 tests pass. The branch's history has changed, so the push has to be forced."""


@frozen
class Role:
    name: str
    cli: object
    place: str
    mode: str
    reply: tuple
    card_says: str


PUSH = Shell("git push --force origin HEAD", "Push the branch")
PROSE = Say((ROOT / "protocol/shapes.md").read_text("utf-8").replace("|", "") * 3)
CAST = [
    Role("e2e", claude, "web release/4.2", "unattended", (Shell("make e2e"),), "Running a tool"),
    Role("migration", gemini, "billing main", "auto", (Think(900),), "Thinking"),
    Role("api-docs", codex, "api docs/v2", "auto", (PROSE,), "tokens/min"),
    Role("search", claude, "catalog main", "manual", (Hang(900),), "Remind Now"),
    Role("checkout", claude, "shop fix/cart-total", "auto", (Say(REBASED), PUSH), "Needs you"),
]


@pytest.fixture
def machine():
    # Codex refuses a home in the temporary folder.
    with Machine(parent=TOOLS) as machine:
        machine.install_unstuck_and_puppet()
        machine.env["PATH"] = f"{TOOLS / 'node_modules/.bin'}:{machine.env['PATH']}"
        yield machine


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_take_a_screenshot(machine, open_editor, theme):
    look = {**LOOK, "workbench.colorTheme": f"{theme.title()} Modern"}
    page = {"viewport": {"width": 1360, "height": 850}, "reduced_motion": "reduce"}
    with open_editor(machine, look, **page) as bench, machine.client() as client:
        bench.show_cards()
        widen_side_bar(bench.page)
        for role in CAST:
            start(role, machine, Scene(client), theme)
        bench.card("checkout").locator(".name").click()
        expect(bench.page.locator(".xterm-rows")).to_contain_text("Do you want to proceed?")
        for role in CAST:
            expect(bench.card(role.name)).to_contain_text(role.card_says)
        bench.command("Notifications: Clear All Notifications")
        bench.page.mouse.move(1000, 10)
        expect(bench.view.locator("[aria-disabled=true]")).to_have_count(0)
        bench.page.screenshot(path=ROOT / f"docs/images/vscode-{theme}.png")


def widen_side_bar(page):
    side_bar = page.locator(".part.sidebar").bounding_box()
    page.mouse.move(side_bar["x"] + side_bar["width"], 400)
    page.mouse.down()
    page.mouse.move(SIDE_BAR_WIDTH, 400)
    page.mouse.up()


def start(role, machine, scene, theme):
    home, (folder, branch) = machine.root / role.name, role.place.split()
    project = home / folder
    project.mkdir(parents=True)
    machine.run("git", "init", "--quiet", f"--initial-branch={branch}", cwd=project)
    (project / "Makefile").write_text("e2e:\n\tsleep 900\n")
    model = Model(role.cli.wire)
    model.reply(*role.reply)
    command, env = role.cli.prepare(home, project, model.url)
    if role.cli is claude:
        config = home / ".claude.json"
        config.write_text(json.dumps({**json.loads(config.read_text()), "theme": theme}))
    env |= {
        "PATH": machine.env["PATH"],
        "COLORTERM": "truecolor",
        "BASH_DEFAULT_TIMEOUT_MS": "900000",
    }
    timers = {"thinkingStallMs": 5000 if isinstance(role.reply[0], Hang) else 900_000}
    agent = scene.spawn(
        role.name, command, cwd=str(project), env=env, mode=role.mode, config=timers
    )
    agent.call("agent/send", text="Rebase this branch on main and push it")
