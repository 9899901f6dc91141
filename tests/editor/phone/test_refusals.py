"""What gets nothing from the web page, and what the page does when it can't be trusted."""

import sys

from playwright.sync_api import expect

from tests.editor.machine import until
from tests.editor.workbench import press
from tests.support import puppet

MARKUP = "<img src=x class=bad>"


def spawn(scene, name="front", **params):
    return scene.spawn(name, (sys.executable, puppet.__file__), cliType="claude", **params)


def test_only_a_paired_browser_on_our_own_address_sees_anything(home, scene, new_phone):
    spawn(scene)
    owner, stranger, link = new_phone(), new_phone(), home.unstuck("web")["link"]
    owner.goto(link)
    expect(owner.get_by_role("article")).to_be_visible()
    history = owner.context.new_cdp_session(owner).send("Page.getNavigationHistory")
    assert [each["url"] for each in history["entries"]] == ["about:blank", home.url]
    assert owner.context.cookies() == []

    stranger.goto(link)
    expect(stranger.get_by_role("alert")).to_contain_text("This link is used")
    expect(stranger.get_by_text("This browser is not paired")).to_be_visible()
    assert stranger.evaluate("fetch('api/events').then((it) => it.status)") == 401
    other = home.url.replace("box.", "other.")
    assert stranger.goto(other).status == 403

    # Even with a token, another site's page can neither read nor act.
    (token,) = owner.evaluate("Object.values(localStorage)")
    stranger.goto(other.removesuffix("night/"))
    pausing = """([url, token]) => fetch(url, {
        method: "POST", body: '{"paused": true}', headers: { Authorization: `Bearer ${token}` },
    }).then(() => "answered", () => "refused")"""
    assert stranger.evaluate(pausing, [f"{home.url}api/pause", token]) == "refused"
    assert not scene.call("server/info")["paused"]

    # A pasted link gives its secret, and never its address.
    stranger.goto(home.url)
    field = stranger.get_by_label("The pairing link")
    field.fill(home.unstuck("web")["link"].replace(home.url, other))
    field.press("Enter")
    expect(stranger.get_by_role("article")).to_be_visible()

    press(owner, "Screen")
    expect(owner.get_by_role("dialog")).to_contain_text("Puppet")
    home.unstuck("web", "revoke", home.unstuck("web", "devices")["devices"][-2]["id"])
    expect(owner.get_by_text("This browser is not paired")).to_be_visible()
    assert "front" not in owner.locator("main").inner_text()
    expect(owner.get_by_role("dialog")).to_be_hidden()
    expect(stranger.get_by_role("article")).to_be_visible()


def test_a_tap_answers_only_the_prompt_that_was_seen(scene, phone):
    agent, card, sheet = spawn(scene), phone.get_by_role("article"), phone.get_by_role("dialog")
    agent.ask("make one")
    held = []
    phone.route("**/api/tap", lambda route: held.append(route), times=1)
    card.get_by_label("Deny with a reason").fill("Half a thought")
    press(card, "Approve")
    # Playwright calls a route's handler only during a call of its own.
    until(lambda: phone.title() and held)
    agent.call("agent/deny", promptId=agent.snapshot()["prompt"]["id"])
    # A finger that was on its way lands on the next prompt's button.
    phone.evaluate("""() => new MutationObserver((_, observer) => {
        if (!document.querySelector("pre")?.textContent.includes("reset")) return;
        observer.disconnect();
        const tap = new MouseEvent("click", { bubbles: true, detail: 1 });
        document.querySelector("[data-key=deny]").dispatchEvent(tap);
    }).observe(document.body, { childList: true, subtree: true })""")
    agent.ask("git reset --hard")
    expect(card.locator("pre")).to_have_text("git reset --hard")
    held[0].continue_()
    expect(phone.get_by_role("alert")).to_contain_text("That prompt has gone")
    expect(phone.get_by_role("alert")).to_contain_text("Half a thought")

    card.get_by_role("button", name="Approve").press("Enter")
    expect(sheet).to_contain_text("Held:")
    expect(sheet.get_by_role("button", name="Cancel")).to_be_focused()
    assert agent.snapshot()["prompt"]["subject"] == "git reset --hard"
    press(sheet, "Approve")
    agent.expect(r"denied by '\x1b': make one", "allowed by '1': git reset --hard")


def test_it_says_when_it_is_out_of_date_and_catches_up(home, scene, phone):
    agent, card = spawn(scene), phone.get_by_role("article")
    agent.ask("make one")
    expect(card.get_by_role("button", name="Approve")).to_be_enabled()
    home.unstuck("web", "stop")
    expect(phone.locator("#status")).to_contain_text("Out of date since")
    expect(phone.get_by_role("button", disabled=False)).to_have_count(0)
    home.unstuck("web", "-d", "--port", str(home.web_port), "--url", home.url)
    press(phone, "Pause")
    until(lambda: scene.call("server/info")["paused"])

    set_hidden = """(value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
        return document.querySelector("[data-key=approve]").ariaDisabled;
    }"""
    phone.evaluate(set_hidden, True)
    agent.call("agent/deny", promptId=agent.snapshot()["prompt"]["id"])
    agent.ask("make two")
    assert phone.evaluate(set_hidden, False) == "true"
    expect(card.locator("pre")).to_have_text("make two")
    press(phone, "Resume")
    until(lambda: not scene.call("server/info")["paused"])

    press(card, "Deny")
    expect(card.locator(".prompt")).to_have_count(0)
    agent.do("think")
    press(card, "Interrupt")
    until(lambda: agent.call("agent/history")["actions"][-1]["action"] == "interrupt")


def test_markup_stays_text(home, scene, phone):
    folder = home.machine.home / MARKUP
    folder.mkdir()
    agent = spawn(scene, MARKUP, cwd=str(folder))
    card, sheet = phone.get_by_role("article"), phone.get_by_role("dialog")

    def shows_as_text(*places):
        for place in places:
            expect(place).to_contain_text(MARKUP)
        expect(phone.locator(".bad")).to_have_count(0)

    agent.ask(f"rm -rf '/{MARKUP}'")
    press(card, "Queue Task")
    card.get_by_role("textbox", name="Queue Task").fill(f"say {MARKUP}")
    press(card.locator(".composer"), "Queue Task")
    parts = ("h2", ".where", "pre", "[data-key=held]", "[data-key=next]")
    shows_as_text(*map(card.locator, parts))
    press(card, "Screen")
    shows_as_text(*map(sheet.locator, ("h2", ".screen", ".queued")))
    press(sheet, "Close")
    phone.get_by_role("link", name="Report").click()
    shows_as_text(*(phone.locator(f"#night {it}").first for it in (".needs", ".night", "table")))
