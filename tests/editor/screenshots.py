"""`make screenshots`: the pictures in docs/images, of five real CLIs on the scripted model."""

from pathlib import Path

from playwright.sync_api import expect

from tests.agentlab import claude, codex, gemini
from tests.agentlab.model import Hang, Model, Say, Shell, Think
from tests.editor.machine import TOOLS, Machine
from tests.editor.scene import Scene

IMAGES = Path(__file__).parents[2] / "docs/images"
THEMES = {"dark": "Dark Modern", "light": "Light Modern"}
LOOK = {
    "workbench.colorTheme": THEMES["dark"],
    "terminal.integrated.defaultLocation": "editor",
    "window.commandCenter": False,
    "window.title": "${rootName}",
    "workbench.layoutControl.enabled": False,
}
PROSE = "Each endpoint now lists its parameters, its errors and an example request.\n\n" * 400
REBASED = "The branch is rebased on main and all 48 tests pass. Its history changed, so I need to "

# Name, CLI, folder, branch, mode, message, the model's reply, what the card will say.
CAST = [
    (
        *("checkout", claude, "shop", "fix/cart-total", "auto", "Rebase this branch and push it"),
        [
            Say(REBASED + "force the push."),
            Shell("git push --force origin HEAD", "Push the branch"),
        ],
        "Held:",
    ),
    ("search", claude, "catalog", "main", "manual", "Speed up the search", [Hang(900)], "Stalled"),
    ("api-docs", codex, "api", "docs/v2", "auto", "Document the API", [Say(PROSE)], "Generating"),
    ("migration", gemini, "billing", "main", "auto", "Plan it", [Think(900)], "Thinking"),
    ("e2e", claude, "web", "release/4.2", "unattended", "Test it", [Shell("make e2e")], "Bash"),
]


def test_take_the_screenshots(open_editor):
    # Codex refuses a home in the temporary folder.
    with Machine(parent=TOOLS) as machine:
        machine.install_unstuck_and_puppet()
        machine.env["PATH"] = f"{TOOLS / 'node_modules/.bin'}:{machine.env['PATH']}"
        size = {"width": 1280, "height": 800}
        with open_editor(machine, LOOK, viewport=size) as bench, machine.client() as client:
            bench.show_cards()
            for *role, _ in CAST:
                cast(machine, Scene(client), *role)
            for name, *_, words in CAST:
                expect(bench.card(name)).to_contain_text(words)
            bench.card("checkout").locator(".name").click()
            expect(bench.page.locator(".xterm-rows")).to_contain_text("Do you want to proceed?")
            for name, theme in THEMES.items():
                bench.command("Preferences: Color Theme")
                bench.pick(theme)
                expect(bench.view.locator(f"body.vscode-{name}")).to_be_visible()
                bench.command("Notifications: Clear All Notifications")
                expect(bench.toasts).to_have_count(0)
                expect(bench.card("checkout").locator("button.primary")).to_be_enabled()
                bench.page.mouse.move(900, 700)
                bench.page.screenshot(path=IMAGES / f"vscode-{name}.png")


def cast(machine, scene, name, cli, folder, branch, mode, message, reply):
    home = machine.root / name
    project = home / folder
    project.mkdir(parents=True)
    machine.run("git", "init", "--quiet", f"--initial-branch={branch}", cwd=project)
    (project / "Makefile").write_text("e2e:\n\tsleep 900\n")
    model = Model(cli.wire)
    model.reply(*reply)
    command, env = cli.prepare(home, project, model.url)
    config = {"thinkingStallMs": 5000} if isinstance(reply[0], Hang) else {}
    env["PATH"] = machine.env["PATH"]
    agent = scene.spawn(name, command, cwd=str(project), env=env, mode=mode, config=config)
    agent.call("agent/send", text=message)
