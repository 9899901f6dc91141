"""`make screenshots`: every screen of the web page, on a phone and a desktop, light and dark."""

import base64
from pathlib import Path

from playwright.sync_api import expect

from tests.agentlab.model import Say, Think, Write
from tests.editor.screenshots import NEW_TOTAL, PUSH, REBASED, ROOT, TOTAL
from tests.editor.workbench import click_when_still, press
from tests.support.questions import form, question

FOLDER = Path("dist/screenshots")
SIZES = {"phone": {"width": 390, "height": 844}, "desktop": {"width": 1280, "height": 860}}
IN_README = ("cards-phone-light", "diff-phone-dark", "report-phone-light")


def picture(page, name):
    shown = page.viewport_size
    for size, viewport in SIZES.items():
        page.set_viewport_size(viewport)
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            # Buttons dim for a moment when they move.
            page.wait_for_timeout(900 if scheme == "light" else 0)
            page.screenshot(path=FOLDER / f"web-{name}-{size}-{scheme}.png")
    page.set_viewport_size(shown)


def set_the_scene(home, scene):
    def ask(cli, name, message, *replies, mode="manual"):
        agent = home.start(scene, cli, name, mode=mode, worktree=name)
        for reply in replies:
            home.models[cli].reply(reply)
        agent.call("agent/send", text=message)
        return agent

    (home.machine.project / "total.ts").write_text(TOTAL)
    home.machine.run("git", "add", ".")
    home.machine.run("git", "-c", "user.name=Dev", "-c", "user.email=dev@shop", "commit", "-mStart")
    trees = home.machine.project.with_suffix(".worktrees")
    total = trees / "tax/total.ts"
    notes = Write(str(trees / "notes/NOTES.md"), "# Notes\n\nTax comes last.\n")
    done = ask("claude", "notes", "Write the notes", notes, Say(REBASED), mode="auto")
    done.wait("done")
    ask("claude", "checkout", "Rebase and push", PUSH, mode="unattended").wait("held")
    ask("gemini", "tax", "Round the total", Write(str(total), NEW_TOTAL)).wait("prompt")
    asked = question("claude", "Store", "Where should coupons live?", ["SQLite", "Redis"])
    ask("claude", "coupons", "Add coupons", form("claude", [asked])).wait("prompt")
    ask("codex", "api-docs", "Document the API", Think(900), mode="auto")


def test_pictures(home, scene, new_phone):
    page = new_phone(device_scale_factor=2)
    page.goto(home.url)
    picture(page, "unpaired")
    page.goto(home.unstuck("web")["link"])
    expect(page.get_by_text("No agent is running")).to_be_visible()
    picture(page, "empty")
    set_the_scene(home, scene)
    held, edit, done = (page.get_by_role("article", name=it) for it in ("checkout", "tax", "notes"))
    picture(page, "cards")
    press(held, "Approve")
    picture(page, "second-tap")
    press(page, "Cancel")
    edit.evaluate("card => card.scrollIntoView()")
    picture(page, "diff")
    press(done, "Review Changes")
    picture(page, "changes")
    press(page, "Close")
    press(held, "Screen")
    picture(page, "screen")
    press(page, "Close")
    press(done, "Queue Task")
    click_when_still(page.get_by_role("button", name="Pause"))
    picture(page, "task")
    press(page, "Resume")
    page.get_by_role("link", name="Report").click()
    expect(page.locator(".bar")).to_have_count(5)
    picture(page, "report")
    page.locator("summary").first.click()
    picture(page, "story")
    page.get_by_role("link", name="Agents").click()
    page.route("**/api/events", lambda route: route.abort())
    page.evaluate("document.dispatchEvent(new Event('visibilitychange')); scrollTo(0, 0)")
    picture(page, "outdated")
    side_by_side(new_phone(is_mobile=False, viewport={"width": 1266, "height": 892}))


def side_by_side(page):
    files = (FOLDER / f"web-{name}.png" for name in IN_README)
    sources = (
        f"data:image/png;base64,{base64.b64encode(it.read_bytes()).decode()}" for it in files
    )
    look = "width: 390px; border-radius: 22px; outline: 1px solid #8886"
    images = "".join(f'<img src="{source}" style="{look}">' for source in sources)
    page.set_content(f'<body style="display: flex; gap: 24px; margin: 24px">{images}')
    page.screenshot(path=ROOT / "docs/images/web.png", omit_background=True)
