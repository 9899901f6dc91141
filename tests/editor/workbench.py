"""A VS Code window, used as a person uses it."""

import json
import re
from contextlib import contextmanager

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from tests.editor.machine import PATIENCE_S, until

PATIENCE_MS = PATIENCE_S * 1000
# A toast slides in from behind the status bar, whose tooltip would open and cover it for good.
STILL_TOASTS = ".notification-toast { transform: none !important }"
# A tooltip opens under the resting pointer, and would cover a picker's next row for good.
NO_TOOLTIP_IN_THE_WAY = """.context-view:has(.workbench-hover), .workbench-hover-container,
    .workbench-hover-container *, .workbench-hover { pointer-events: none !important }"""
WATCH_CLICK = """button => {
    const click = {isTaken: !button.matches(".armed")};
    const note = () => (click.isTaken ||= button.ariaDisabled !== "true");
    button.addEventListener("click", note, {once: true});
    return click;
}"""


class Workbench:
    def __init__(self, page, machine, url):
        self.page, self.machine = page, machine
        self.terminal = page.locator(".terminal-wrapper.active .xterm-rows")
        self.keyboard = page.locator(".terminal-wrapper.active textarea")
        # VS Code adds a plain shell when it restores a panel that has no terminal yet.
        self.agent_tabs = page.locator(".tabs-list .monaco-list-row:has(.codicon-hubot)")
        self.single_tab = page.locator(".single-terminal-tab")
        self.badge = page.locator(".activitybar .badge[aria-label^='Unstuck'] .badge-content")
        self.picker_input = page.locator(".quick-input-widget input[type=text]")
        self.toasts = page.locator(".notification-toast")
        self.picker = page.locator(".quick-input-widget")
        self.dialog = page.locator(".monaco-dialog-box")
        self.editor = page.locator(".editor-instance .view-lines")
        cards = page.frame_locator("iframe.webview.ready[src*='purpose=webviewView']")
        self.view = cards.frame_locator("#active-frame")
        page.set_default_timeout(PATIENCE_MS)
        page.goto(url)
        self.wait_until_ready()

    def wait_until_ready(self):
        self.page.add_style_tag(content=STILL_TOASTS + NO_TOOLTIP_IN_THE_WAY)
        expect(self.item("status")).to_be_visible()
        expect(self.item("status").locator(".codicon-sync")).to_have_count(0)

    def item(self, name):
        return self.page.locator(f'[id="unstuck.unstuck.{name}"]')

    def click_item(self, name, text):
        """Waits until the status bar item says this, and takes clicks."""
        self.item(name).filter(has_text=text).locator("a:not(.disabled)").click()

    def command(self, title):
        until(lambda: self._offer(title))
        self.pick(title)

    def pick(self, label, **options):
        exactly = re.compile(rf"^\s*{re.escape(label)}$")
        self.picker.locator(".monaco-list-row .label-name", has_text=exactly).first.click(**options)

    def enter(self, title, text):
        expect(self.picker.locator(".quick-input-title")).to_contain_text(title)
        expect(self.picker.locator(".quick-input-list")).to_be_hidden()
        self.picker_input.fill(text)
        self.picker_input.press("Enter")

    def write(self, name, text):
        """Types into the box that has just opened on this card, and sends it."""
        expect(self.card(name).locator(".composer .field")).to_be_focused()
        self.page.keyboard.insert_text(text)
        self.page.keyboard.press("Enter")

    def start(self, preset="Claude Code", mode="Manual"):
        self.command("Unstuck: Start Agent")
        self.pick(preset)
        self.pick(mode)

    def start_puppet(self, scene):
        self.start()
        expect(self.terminal).to_contain_text("? for shortcuts")
        expect(self.item("status")).to_contain_text("Ready")
        self.focus_terminal()
        return scene.only_agent()

    def focus_terminal(self):
        self.page.locator(".terminal-wrapper.active .xterm").click()

    def leave_terminal(self):
        self.page.locator(".editor-group-container").first.click()

    def type_line(self, line):
        self.page.keyboard.type(line)
        self.page.keyboard.press("Enter")

    def toast(self, text):
        return self.toasts.filter(has_text=text)

    def notices(self):
        """Opens the notification centre, which keeps what a toast shows only for seconds."""
        self.command("Notifications: Show Notifications")
        return self.page.locator(".notifications-center .notification-list-item")

    def card(self, name):
        return self.view.get_by_role("article", name=name, exact=True)

    def web_page(self, title):
        """The frame of the page with this title, in an editor tab."""
        return until(lambda: next((it for it in self.page.frames if _title(it) == title), None))

    def show_cards(self):
        self.command("Unstuck: Focus on Agents View")
        expect(self.view.locator("main > *").first).to_be_visible()

    def reload(self):
        with self.page.expect_event("load"):
            self.command("Developer: Reload Window")
        self.wait_until_ready()

    @contextmanager
    def second_window(self, folder):
        browser = self.page.context.browser
        with browser.new_page(viewport=self.page.viewport_size, locale="en-GB") as page:
            yield Workbench(
                page, self.machine, f"{self.page.url.partition('?')[0]}?folder={folder}"
            )

    @contextmanager
    def workspace_settings(self, settings):
        """Nothing shows when VS Code has read the file, so a title is set along with them."""
        file = self.machine.project / ".vscode/settings.json"
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps({**settings, "window.title": "Own settings"}))
        try:
            expect(self.page).to_have_title("Own settings")
            yield
        finally:
            file.unlink()

    def _offer(self, title):
        """A view that is just opening may swallow the key."""
        self.page.keyboard.press("F1")
        try:
            self.picker_input.fill(f">{title}", timeout=5000)
            self.pick(title, trial=True, timeout=5000)
        except PlaywrightTimeout:
            return False
        return True


def _title(frame):
    """A webview replaces its frame as it loads."""
    try:
        return frame.title()
    except PlaywrightError:
        return None


def button(container, label):
    exactly = re.compile(f"^{re.escape(label)}$")
    return container.locator("button, .monaco-button, a").filter(has_text=exactly)


def press(container, label):
    click_when_still(button(container, label))


def click_when_still(target):
    """A card's button dims as it moves, which can fall between Playwright's check and its click.

    A click that an undimmed button got is never repeated.
    """

    def click():
        watched = target.evaluate_handle(WATCH_CLICK)
        target.click()
        return watched.json_value()["isTaken"]

    until(click)


def press_slowly(toast, label):
    """A notification ignores a hasty click, and nothing on the page shows for how long.

    The wait comes before the click, since the notification slides when an older one times out.
    """
    toast.hover()
    toast.page.wait_for_timeout(1000)
    button(toast, label).click()
