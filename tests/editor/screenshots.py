"""`make screenshots`: pictures of real agents on the scripted model, light and dark.

All go to dist/screenshots, and those that the docs show to docs/images too. They look best with
the fonts Inter, JetBrains Mono and Symbola installed.
"""

import json
import re
import shutil
from pathlib import Path

import pytest
from attrs import frozen
from playwright.sync_api import expect

from tests.agentlab import claude, codex, gemini
from tests.agentlab.model import Hang, Model, Say, Shell, Think, Tool, Write
from tests.editor.machine import TOOLS, Machine
from tests.editor.scene import Scene
from tests.editor.workbench import press
from tests.support.questions import form

ROOT = Path(__file__).parents[2]
IN_DOCS = {"vscode-dark.png", "vscode-light.png", "diff-dark.png"}
WINDOW = {"viewport": {"width": 1440, "height": 1000}, "reduced_motion": "reduce"}
LOOK = {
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
    Role("e2e", claude, "web release/4.2", "unattended", (Shell("make e2e"),), "$ make e2e"),
    Role("migration", gemini, "billing main", "auto", (Think(900),), "Thinking"),
    Role("api-docs", codex, "api docs/v2", "auto", (PROSE,), "tokens/min"),
    Role("search", claude, "catalog main", "manual", (Hang(900),), "Remind Now"),
    Role(
        "checkout", claude, "shop fix/cart-total", "auto", (Say(REBASED), PUSH), "Needs an answer"
    ),
]
TASKS = {
    "e2e": "Run the end-to-end tests, and fix what fails",
    "migration": "Move the invoices to the new schema",
    "api-docs": "Describe every message of the protocol",
    "search": "Rank exact matches first",
    "checkout": "Rebase this branch on main and push it",
}

TOTAL = """export function total(cart: Cart): number {
  const net = sum(cart.items.map(priceOf));
  const tax = net * cart.taxRate;
  return net + tax - cart.discount;
}
"""
NEW_TOTAL = TOTAL.replace("priceOf))", "priceOf)) - cart.discount").replace(
    "net + tax - cart.discount", "roundToCents(net + tax)"
)
QUESTION = {
    "header": "Coupons",
    "question": "Which kinds of coupon should the cart accept?",
    "multiSelect": True,
    "options": [
        {"label": "A percentage", "description": "Taken off the net price"},
        {"label": "A fixed amount", "description": "Never more than the cart's total"},
        {"label": "Free shipping", "description": "Needs a change to the carrier's rates"},
    ],
}
PLAN = """# Coupons

1. Add a `coupons` table, with a code, a kind and an end date.
2. Apply a coupon in `total()`, before tax.
3. Add a field for the code to the checkout page.
4. Test an expired coupon, and one worth more than the cart.
"""


@pytest.fixture
def machine():
    with Machine.for_real_clis() as machine:
        machine.install_unstuck_and_puppet()
        machine.env["PATH"] = f"{TOOLS / 'node_modules/.bin'}:{machine.env['PATH']}"
        yield machine


@pytest.fixture(params=["dark", "light"])
def theme(request):
    return request.param


def test_five_agents(machine, open_editor, theme):
    look = {**look_of(theme), "terminal.integrated.defaultLocation": "editor"}
    with open_editor(machine, look, **WINDOW) as bench, machine.client() as client:
        bench.show_cards()
        widen_side_bar(bench.page)
        for role in CAST:
            agent, model = start(role, machine, Scene(client), theme)
            model.reply(*role.reply)
            agent.call("agent/send", text=TASKS[role.name])
        bench.card("checkout").locator(".name").click()
        expect(bench.page.locator(".xterm-rows")).to_contain_text("Do you want to proceed?")
        for role in CAST:
            expect(bench.card(role.name)).to_contain_text(role.card_says)
        shoot(bench, f"vscode-{theme}.png")


def test_a_diff_a_question_and_a_plan(machine, open_editor, theme):
    with open_editor(machine, look_of(theme), **WINDOW) as bench, machine.client() as client:
        bench.show_cards()
        role = Role("checkout", claude, "shop fix/cart-total", "manual", (), "")
        agent, model = start(role, machine, Scene(client), theme)
        agent.call("agent/configure", config={"checkpoints": True})
        card, file = bench.card(role.name), Path(agent.snapshot()["cwd"]) / "total.ts"
        card.locator(".name").click()
        expect(bench.terminal).to_contain_text("? for shortcuts")

        def send(text, *replies):
            for reply in replies:
                model.reply(reply)
            agent.call("agent/send", text=text)

        file.write_text(TOTAL)
        edit = Tool("Read", {"file_path": str(file)}), Write(str(file), NEW_TOTAL)
        send("Apply the discount before tax", *edit, Say("The discount now comes first."))
        card.locator(".file").click()
        expect(bench.page.locator(".monaco-diff-editor .line-insert")).to_have_count(2)
        shoot(bench, f"diff-{theme}.png")
        press(card, "Approve")
        press(card, "Review Changes")
        expect(bench.editor).to_contain_text("roundToCents")
        shoot(bench, f"changes-{theme}.png")
        card.get_by_text("More").click()
        press(card, "Queue Task")
        expect(card.locator("textarea")).to_be_focused()
        bench.command("Unstuck: Show Report")
        expect(bench.web_page("Unstuck report").locator("table")).to_contain_text(role.name)
        shoot(bench, f"report-{theme}.png")
        press(card, "Cancel")
        card.get_by_text("More").click()

        planning = Tool("EnterPlanMode", {}), Say("I will plan for those.")
        send("Add coupons", form("claude", [QUESTION]), *planning)
        card.get_by_role("checkbox", name="A percentage").check()
        shoot(bench, f"question-{theme}.png")
        press(card, "Submit")
        expect(card.locator(".answer")).to_contain_text("I will plan")

        named = re.search(r"\.claude/plans/[\w-]+\.md", json.dumps(model.requests[-1]))
        plan = Write(str(machine.root / role.name / named[0]), PLAN)
        send("Show the plan", plan, Tool("ExitPlanMode", {}))
        expect(card.locator(".plan")).to_contain_text("expired")
        press(card, "Open Plan")
        expect(bench.editor).to_contain_text("expired")
        shoot(bench, f"plan-{theme}.png")


def look_of(theme):
    return {**LOOK, "workbench.colorTheme": f"{theme.title()} Modern"}


def shoot(bench, name):
    bench.command("Notifications: Clear All Notifications")
    bench.page.mouse.move(1000, 10)
    expect(bench.view.locator("[aria-disabled=true], [data-key=cut]")).to_have_count(0)
    picture = ROOT / "dist/screenshots" / name
    bench.page.screenshot(path=picture)
    if name in IN_DOCS:
        shutil.copy(picture, ROOT / "docs/images")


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
    command, env = role.cli.prepare(home, project, model.url)
    if role.cli is claude:
        config = home / ".claude.json"
        config.write_text(json.dumps({**json.loads(config.read_text()), "theme": theme}))
    env |= {
        "PATH": machine.env["PATH"],
        "COLORTERM": "truecolor",
        "BASH_DEFAULT_TIMEOUT_MS": "900000",
    }
    hangs = any(isinstance(step, Hang) for step in role.reply)
    timers = {"thinkingStallMs": 5000 if hangs else 900_000}
    agent = scene.spawn(
        role.name, command, cwd=str(project), env=env, mode=role.mode, config=timers
    )
    return agent, model
