"""How soon the web page can be used, and how soon it shows a prompt, beside a busy fleet."""

import shutil
import time

from playwright.sync_api import sync_playwright

from tests.bench import hosts

LOADS, PROMPTS = 5, 30
# Each moment is taken once the frame with the change has been drawn.
WATCH = """{
    const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    window.whenShown = (selector) => new Promise((done) => {
        new MutationObserver((_, observer) => {
            if (!document.querySelector(selector)) return;
            observer.disconnect();
            drawn().then(() => done({ at: Date.now(), sinceLoad: performance.now() }));
        }).observe(document, { childList: true, subtree: true, attributes: true });
    });
    window.usable = whenShown(".card[aria-busy=false] [data-key=approve][aria-disabled=false]");
}"""


def measure(size, warm_up_s):
    """Milliseconds from each load until Approve takes a tap, and from each prompt until it shows.

    A prompt is timed from its write, which comes before the server's notification.
    """
    with hosts.shared() as server, sync_playwright() as playwright:
        sandbox, client, log = server.sandbox, server.client, server.sandbox.folder / "asked"
        for request in hosts.fleet(size - 1):
            server.spawn(**request)
        command = (*hosts.ACTOR, "dialogs", log)
        asker = server.spawn(command, cliType="claude", cwd=str(hosts.REPOSITORY))
        asker.until_shown("Musing")
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        page = browser.new_page(viewport={"width": 390, "height": 844})
        page.add_init_script(WATCH)
        page.goto(sandbox.json("web", "-d", "--port", 0)["link"])
        time.sleep(warm_up_s)

        def press(key, condition):
            client.notify("agent/input", agentId=asker.id, data=key)
            asker.until(condition)

        def load():
            page.reload()
            return page.evaluate("usable")["sinceLoad"]

        def prompt():
            press("1", lambda now: now["prompt"] is None)
            page.wait_for_selector(".prompt", state="detached")
            page.evaluate("() => { window.shown = whenShown('.prompt') }")
            press("x", lambda now: now["prompt"])
            shown_at = page.evaluate("shown")["at"] / 1000 - time.time() + time.monotonic()
            return (shown_at - float(log.read_text().split()[-1])) * 1000

        press("x", lambda now: now["prompt"])
        return [load() for _ in range(LOADS)], [prompt() for _ in range(PROMPTS)]
