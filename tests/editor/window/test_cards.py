"""The side view."""

import re

from playwright.sync_api import expect

from tests.editor.workbench import press, press_slowly


def test_cards_are_ordered_by_attention_and_answer_their_own_prompt(bench, scene):
    calm, api, web = (scene.spawn(name) for name in ("calm", "api", "web"))
    api.ask("npm test")
    web.ask("npm run build")
    expect(bench.view.locator("h2")).to_have_text(["api", "web", "calm"])
    expect(bench.badge).to_have_text("2")
    expect(bench.item("status")).to_contain_text("+2")
    expect(bench.card("web").locator(".where")).to_have_text("shopmain")
    press(bench.card("web"), "Approve")
    web.expect("allowed by '1': npm run build")
    press(bench.card("api"), "Yes, and don't ask again")
    api.expect("always allowed by '2': npm test")
    calm.expect()
    bench.card("web").get_by_text("More").click()
    expect(bench.card("web")).to_contain_text("approve by person: npm run build")


def test_cards_work_by_keyboard(bench, scene):
    api, web = scene.spawn("api"), scene.spawn("web")
    api.ask("npm test")
    web.ask("npm run build")
    approve = bench.card("web").locator("button.primary")
    expect(approve).to_be_enabled()
    bench.card("api").focus()
    for key in ("ArrowDown", "Tab", "Tab", "Tab", "Tab"):
        bench.page.keyboard.press(key)
    expect(approve).to_be_focused()
    approve.press("Enter")
    web.expect("allowed by '1': npm run build")
    bench.card("api").press("Enter")
    expect(bench.terminal).to_contain_text("npm test")
    api.expect()


def test_thinking_pulses_unless_motion_is_unwanted(bench, scene):
    scene.spawn("api").do("think")
    indicator = bench.card("api").locator(".indicator")
    expect(indicator).to_have_css("animation-name", "pulse")
    bench.page.emulate_media(reduced_motion="reduce")
    expect(indicator).to_have_css("animation-name", "none")
    bench.page.emulate_media(reduced_motion="no-preference")


def test_a_failed_agent_is_restarted_from_its_card(bench, scene):
    agent = scene.spawn("api")
    pid = agent.snapshot()["pid"]
    agent.do("exit 3")
    expect(bench.item("status")).to_have_class(re.compile("error-kind"))
    expect(bench.toast("api has failed")).to_be_visible()
    press(bench.card("api"), "Restart Now")
    expect(bench.card("api").locator(".state")).to_have_text("Ready")
    assert agent.snapshot()["pid"] != pid
    expect(bench.toast("api has recovered")).to_be_visible()
    expect(bench.toast("api has failed")).to_have_count(0)
    agent.do("exit 4")
    expect(bench.card("api").locator(".state")).to_have_text("Exited with 4")
    press_slowly(bench.toast("Exited with code 4"), "Restart Now")
    expect(bench.card("api").locator(".state")).to_have_text("Ready")


def test_a_card_interrupts_marks_as_seen_and_hands_over(bench, scene):
    agent, card = scene.spawn("api"), bench.card("api")
    agent.do("work")
    press(card, "Interrupt")
    agent.expect("interrupted")
    expect(card.locator(".state")).to_have_text("Ready")

    agent.call("agent/send", text="think")
    agent.wait("thinking")
    agent.do("say All tests pass.")
    expect(card.locator(".state")).to_have_text("Done")
    card.get_by_text("More").click()
    press(card, "Mark as Seen")
    expect(card.locator(".state")).to_have_text("Ready")

    pid = agent.snapshot()["pid"]
    press(card, "Hand Over")
    field = card.get_by_placeholder("A preset or a command")
    bench.write("api", "no-such-cli")
    expect(card.get_by_role("alert")).to_contain_text("no-such-cli")
    field.fill("reviewer")
    field.press("Enter")
    expect(field).to_have_count(0)
    assert agent.snapshot()["pid"] != pid
