"""A person away from the desk answers the real CLIs, on a phone and through a proxy."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.agentlab.model import Say, Tool, Write
from tests.editor.machine import until
from tests.editor.real.test_answering import ANSWER, Person
from tests.editor.workbench import click_when_still, press
from tests.support.questions import form, question

ROWS = [f"<b>row</b> {number}" for number in range(60)]


@pytest.mark.parametrize("cli", ["claude", "codex", "gemini"])
def test_a_person_decides_on_a_phone(home, scene, phone, cli):
    """One launch serves every step, since a launch takes longer than they do."""
    person = PersonOnAPhone(home, phone, cli, home.start(scene, cli))
    person.follows_an_alert_to_a_diff_and_approves()
    person.expands_the_answer()
    person.denies_with_a_reason()
    person.answers_a_question()
    person.approves_a_plan_and_is_still_asked()

    actions = person.agent.call("agent/history")["actions"]
    answers = [each for each in actions if each["action"] in ("approve", "deny", "answer")]
    assert {each["action"] for each in answers} == {"approve", "deny", "answer"}
    assert all(each["device"].startswith("Chrome on Linux (") for each in answers)


class PersonOnAPhone(Person):
    """The cards are the editor's, so some of the steps are too."""

    def __init__(self, home, page, cli, agent):
        self.home, self.page, self.cli, self.agent = home, page, cli, agent
        self.model, self.project = home.models[cli], home.machine.project
        self.card, self.sheet = page.get_by_role("article", name=cli), page.get_by_role("dialog")
        self.bench = home

    def follows_an_alert_to_a_diff_and_approves(self):
        file = self.project / f"<i>{self.cli}.txt"
        self.page.goto("about:blank")
        self._send("Write the rows", self._creation(file), Say(ANSWER, 5000))
        alerts = until(
            lambda: [it for it in self.home.ntfy.messages() if file.name in it["message"]]
        )
        assert alerts[0]["click"] == f"{self.home.url}#agent={self.agent.snapshot()['agentId']}"

        self.page.goto(alerts[0]["click"])
        expect(self.card).to_be_focused()
        expect(self.card.locator(".file")).to_have_text(f"Create {file.name} +60 −0")
        expect(self.card.locator("ins").first).to_have_text(f"+{ROWS[0]}")
        press(self.card, "Read all 61 lines")
        expect(self.sheet.locator("ins")).to_have_text([f"+{row}" for row in ROWS])
        press(self.sheet, "Close")
        assert not file.exists()
        press(self.card, "Approve")
        until(file.exists)

    def answers_a_question(self):
        if self.cli == "codex":
            self.agent.call("agent/input", data="\x1b[Z")
            until(lambda: "Plan mode" in "".join(self.agent.snapshot()["screen"]))
        asked = question(self.cli, "Store", "Which <i>store</i>?", ["SQLite", "<b>Files</b>"])
        self._send("Ask me", form(self.cli, [asked]), Say("Noted."))
        expect(self.card.locator(".question")).to_have_text("Which <i>store</i>?")
        self._wait_until_whole()
        click_when_still(self.card.get_by_role("button", name="About <b>Files</b>"))
        expect(self.card.locator(".answer")).to_contain_text("Noted.")
        assert re.search(r'[=:[]"<b>Files</b>', self._told().rpartition("About <b>Files")[2])

    def approves_a_plan_and_is_still_asked(self):
        self._send("Show the plan", *self._proposal())
        expect(self.card.locator(".plan")).to_contain_text(re.compile(r"step 1\..*step 20", re.S))
        self._wait_until_whole()
        assert self.agent.snapshot()["prompt"]["options"]
        expect(self.card.locator(".option")).to_have_count(0)
        file = self.project / f"planned-{self.cli}.txt"
        self.model.reply(self._creation(file))
        self._approve_what_is_held()
        expect(self.card.locator(".path")).to_have_text(file.name)
        assert not file.exists()

    def _approve_what_is_held(self):
        press(self.card, "Approve")
        press(self.sheet, "Approve")

    def _creation(self, file):
        if self.cli != "codex":
            return Write(str(file), "".join(f"{row}\n" for row in ROWS))
        rows = "".join(f"+{row}\n" for row in ROWS)
        patch = f"*** Begin Patch\n*** Add File: {file.name}\n{rows}*** End Patch"
        return Tool("exec", {"input": f"text(await tools.apply_patch({json.dumps(patch)}));"})
