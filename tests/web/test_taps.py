"""What a paired browser can and can't do."""

import shutil
from pathlib import Path

import pytest

import unstuck
from tests.cli.scenes import BOX, dialog
from tests.support.client import until
from tests.web.site import Site
from unstuck.cli.web.permissions import Tap, for_a_browser, request_for
from unstuck.errors import UnstuckError


def test_a_held_prompt_takes_a_second_tap_and_the_log_names_the_device(own_sandbox, puppet):
    browser, front = Site(own_sandbox).pair(), puppet(rows=dialog("git reset --hard"))
    own_sandbox.out("run", "-d", *front.run_words)
    card = browser.card("front")
    refused = [
        browser.tap(card, "approve"),
        browser.tap(card, "approve", confirmed=True, promptId=None),
        browser.tap(card, "approve", confirmed=True, promptId="p999"),
        browser.tap(card, "approve", confirmed=True, generation=1),
        browser.tap(card, "approve", confirmed=True, force=True),
        *(browser.tap(card, it, confirmed=True) for it in ("allowHere", "setMode", "kill", "send")),
    ]
    assert {each.status for each in refused} <= {400, 409} and front.keys == b""
    assert "second tap" in refused[0].text

    with browser.events() as events:
        own_sandbox.out("reload")
        assert next(it["outage"] for it in events if it["outage"]) == "Reconnecting to the server"
    card = browser.card("front")
    assert browser.tap(card, "approve", confirmed=True).status == 200
    front.until_keys(b"1")
    front.show(BOX)
    idle = browser.card("front", lambda agent: not agent["prompt"])
    assert browser.tap(card, "approve", confirmed=True).status == 409
    seen = browser.request("api/view", {name: card[name] for name in ("generation", "agentId")})
    assert "● Ready." in seen.json["screen"]

    assert browser.tap(idle, "queueTask", text="Add a test").status == 200

    def logged():
        return {each["action"]: each["device"] for each in own_sandbox.json("log")["actions"]}

    until(lambda: "send" in logged(), "the task to be sent")
    assert logged() == dict.fromkeys(("approve", "send"), f"Phone ({browser.id})")
    assert [each["name"] for each in browser.request("api/report").json["agents"]] == ["front"]


def test_after_an_upgrade_a_reload_renews_the_web_process(own_sandbox, tmp_path):
    package = shutil.copytree(Path(unstuck.__file__).parent, tmp_path / "installed/unstuck")
    own_sandbox.client()
    browser = Site(own_sandbox, env={"PYTHONPATH": str(package.parent)}).pair()
    with browser.events() as events:
        old = next(news for news in events if not news["outage"])
        (package / "cli/web/static/new.txt").write_text("New")
        own_sandbox.out("reload")
        assert {news["build"] for news in events} <= {old["build"]}
    assert browser.request("new.txt").text == "New"
    with browser.events() as events:
        assert next(news for news in events if not news["outage"])["build"] != old["build"]
    assert own_sandbox.json("web", "stop") == {"stopped": True}


def asking(kind, **options):
    """An agent with a prompt whose options have these kinds."""

    def offer(name, method="agent/approve", text=None):
        params = {"agentId": "a1", "promptId": "p1"}
        return {"id": name, "method": method, "params": params, "caution": None, "text": text}

    offers = [
        *(offer(f"option:{name}") for name in options),
        offer("approve"),
        offer("answer", "agent/answer", {"param": "text"}),
        offer("queueTask", "agent/send", {"param": "text"}),
    ]
    listed = [{"id": name, "kind": its_kind} for name, its_kind in options.items()]
    prompt = {"id": "p1", "kind": kind, "options": listed, "multiSelect": False}
    return {"cliType": "claude", "commandSigns": ["/", "!"], "prompt": prompt, "offers": offers}


@pytest.mark.parametrize(
    ("kind", "allowed"),
    [
        ("command", {"approve"}),
        ("plan", {"approve", "answer"}),
        (
            "question",
            {"option:yes", "option:always", "option:no", "option:odd", "approve", "answer"},
        ),
        ("trust", set()),
        ("other", set()),
    ],
)
def test_no_answer_allows_for_good_or_types_into_a_program(kind, allowed):
    agent = asking(kind, yes="allow_once", always="allow_always", no="reject", odd="other")
    assert {each["id"] for each in for_a_browser(agent)["offers"]} == allowed | {"queueTask"}


def test_no_text_reaches_a_program_that_is_no_agent():
    shell = asking("question") | {"cliType": "other"}
    assert [each["id"] for each in for_a_browser(shell)["offers"] if each["text"]] == []


@pytest.mark.parametrize("text", ["!rm -r .", " \n/permissions", "\x1b\u200b!id", " "])
def test_a_task_is_no_shell_line_or_command(text):
    with pytest.raises(UnstuckError, match=r"Start it with a word|empty"):
        request_for(Tap(1, "a1", "queueTask", "p1", text), asking("command"))
