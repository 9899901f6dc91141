"""A reason that is typed on a card."""

from playwright.sync_api import expect

from tests.editor.machine import until
from tests.editor.workbench import press, press_slowly


def until_told(agent, message):
    until(lambda: message in [turn["message"] for turn in agent.call("agent/turns")["turns"]])


def test_a_reason_goes_with_every_deny(bench, scene):
    def from_the_palette():
        bench.command("Unstuck: Deny")
        bench.pick("api")

    denials = {
        "bar": lambda: bench.click_item("deny", "Deny api"),
        "toast": lambda: press_slowly(bench.notices().filter(has_text="make toast"), "Deny"),
        "palette": from_the_palette,
        "option": lambda: press(bench.card("api"), "No"),
    }
    for where, deny in denials.items():
        scene.clear()
        agent = scene.spawn("api")
        agent.ask(f"make {where}")
        expect(bench.toast(f"make {where}")).to_be_visible()
        reason = bench.card("api").get_by_label("Deny with a reason")
        reason.fill(f"Not by {where}")
        # The attribute is the extension's copy of the text, which the other buttons send.
        expect(reason).to_have_attribute("value", f"Not by {where}")
        deny()
        until_told(agent, f"I denied that: Not by {where}")
        bench.command("Notifications: Clear All Notifications")


def test_typing_stops_the_deadline_and_the_text_outlives_its_prompt(bench, scene):
    agent = scene.spawn("api", mode="unattended")
    agent.ask("rm -rf data")
    card = bench.card("api")
    expect(card).to_contain_text("Declining in")
    card.get_by_label("Deny with a reason").fill("It is the only copy")
    expect(card).not_to_contain_text("Declining in")
    assert agent.snapshot()["approval"]["deadline"] is None
    agent.call("agent/deny")
    press(bench.toast("What you typed for api was not sent"), "Copy What You Typed")
    until(lambda: bench.page.evaluate("navigator.clipboard.readText()") == "It is the only copy")
