"""Edits, denials, questions and plans of the real CLIs, answered on their cards alone."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.agentlab.model import Say, Shell, Tool, Write
from tests.editor.machine import until
from tests.editor.workbench import click_when_still, press
from tests.support.questions import form, question

MARKUP = "<b>bold</b> [link](command:x)"
PRICES = "".join(f"price_{number} = {number}\n" for number in range(12))
NEW_PRICES = PRICES.replace("price_9 = 9\n", "price_9 = 90\nsale = True\n")
ANSWER = "\n".join([MARKUP, *(f"- Point {number}" for number in range(20))])
PLAN = "# Coupons\n\n" + "".join(f"{number}. Do step {number}.\n" for number in range(1, 21))


@pytest.mark.parametrize("cli", ["claude", "codex", "gemini"])
def test_a_person_decides_on_the_card(bench, real, cli):
    """One launch serves every step, since a launch takes longer than they do."""
    person = Person(bench, cli, *real.start(cli))
    bench.leave_terminal()
    person.reads_and_approves_an_edit()
    person.expands_the_answer()
    person.denies_with_a_reason()
    person.fills_in_a_form()
    person.reads_and_approves_a_plan()


class Person:
    def __init__(self, bench, cli, agent, model):
        self.bench, self.cli, self.agent, self.model = bench, cli, agent, model
        self.card, self.project = bench.card(cli), bench.machine.project

    def reads_and_approves_an_edit(self):
        prices = self.project / "prices.py"
        prices.write_text(PRICES)
        files = ["Change prices.py +2 −1"]
        if self.cli == "codex":
            (self.project / "old.txt").write_text("old\n")
            patch = (
                "*** Begin Patch\n*** Update File: prices.py\n@@\n"
                "-price_9 = 9\n+price_9 = 90\n+sale = True\n"
                "*** Add File: <b>.txt\n+new\n*** Delete File: old.txt\n*** End Patch"
            )
            script = f"text(await tools.apply_patch({json.dumps(patch)}));"
            self.model.reply(Tool("exec", {"input": script}))
            files += ["Create <b>.txt +1 −0", "Delete old.txt +0 −1"]
        else:
            if self.cli == "claude":
                self.model.reply(Tool("Read", {"file_path": str(prices)}))
            self.model.reply(Write(str(prices), NEW_PRICES))
        self._send("Raise the price", Say(ANSWER, 5000))
        expect(self.card.locator(".file")).to_have_text(files)
        several = "3 files: delete old.txt; create <b>.txt; change prices"
        expect(self.bench.item("approve")).to_contain_text(several if files[1:] else "prices.py")

        self.card.locator(".file").first.click()
        diff = self.bench.page.locator(".monaco-diff-editor")
        # The first line lies outside the hunk.
        expect(diff.locator(".editor.modified")).to_contain_text(
            re.compile(r"price_0\s=\s0.*sale\s=\sTrue")
        )
        expect(diff.locator(".line-insert")).to_have_count(2)
        assert prices.read_text() == PRICES
        press(self.card, "Approve")
        until(lambda: prices.read_text() == NEW_PRICES)
        expect(diff).to_be_hidden()

    def expands_the_answer(self):
        answer = self.card.locator(".answer")
        expect(answer).to_contain_text("Point 19")
        expect(answer).not_to_contain_text("bold")
        press(self.card, "Show Whole Answer")
        expect(answer).to_have_text(ANSWER)
        press(self.card, "Show Less")
        expect(answer).not_to_contain_text("bold")

    def denies_with_a_reason(self):
        (self.project / "data").mkdir(exist_ok=True)
        self._send("Tidy up", Shell("rm -rf data"), Say("I will keep it."))
        reason = self.card.get_by_label("Deny with a reason")
        reason.fill("The data is needed")
        reason.press("Enter")
        expect(self.card.locator(".answer")).to_contain_text("I will keep it.")
        assert "The data is needed" in self._told()
        assert (self.project / "data").exists()

    def fills_in_a_form(self):
        cli, card, several = self.cli, self.card, self.cli != "codex"
        if cli == "codex":
            self.agent.call("agent/input", data="\x1b[Z")
            expect(self.bench.terminal).to_contain_text("Plan mode")
        questions = [
            question(cli, "Database", "Which <i>database</i>?", ["SQLite", "MySQL", "Files"]),
            question(cli, "Extras", "Which extras?", ["Tests", "Docs", "Types"], several=several),
        ]
        self._send("Ask me", form(cli, questions), Say("Noted."))
        expect(card.locator(".question")).to_have_text("Which <i>database</i>?")
        expect(card.locator(".description")).to_have_text(
            ["About SQLite", "About MySQL", "About Files"]
        )
        expect(self.bench.item("approve")).to_contain_text(f"Answer {cli}: Which <i>database</i>?")
        expect(self.bench.item("status")).not_to_contain_text("─")
        self._wait_until_whole()
        click_when_still(card.get_by_role("button", name="Files"))

        expect(card.locator(".question")).to_have_text("Which extras?")
        self._wait_until_whole()
        for label in ["Docs", "Types"] if several else []:
            card.get_by_role("checkbox", name=label).check()
        card.get_by_label("Your own answer").fill("A changelog")
        if cli == "claude":
            self.bench.command("View: Show Explorer")
            self.bench.show_cards()
        elapsed = card.locator(".elapsed")
        expect(elapsed).not_to_have_text(elapsed.inner_text())
        press(card, "Submit")
        if several:
            expect(card.locator(".question")).to_contain_text("Submit these answers?")
            click_when_still(card.locator(".option").first)
        expect(card.locator(".answer")).to_contain_text("Noted.")
        answers = {
            "claude": ['="Files', '="Docs, Types, A changelog'],
            "codex": ['["Files"]', "A changelog"],
            "gemini": ['"0":"Files"', '"1":"Docs, Types, A changelog"'],
        }
        assert [each for each in answers[cli] if each not in self._told()] == []

    def reads_and_approves_a_plan(self):
        self._send("Show the plan", *self._proposal())
        whole = re.compile(r"Coupons.*Do\sstep\s1\..*Do\sstep\s20\.", re.DOTALL)
        expect(self.card.locator(".plan")).to_contain_text(whole)
        self._wait_until_whole()
        press(self.card, "Open Plan")
        expect(self.bench.editor).to_contain_text(whole)
        self.model.reply(Say("Starting."))
        press(self.card, "Approve")
        expect(self.card.locator(".answer")).to_contain_text("Starting.")
        self.bench.command("View: Close All Editors")

    def _proposal(self):
        if self.cli == "codex":
            return [Say(f"<proposed_plan>\n{PLAN}</proposed_plan>", 5000)]
        if self.cli == "claude":
            self._send("Plan", Tool("EnterPlanMode", {}), Say("Planning."))
        else:
            self._send("Plan", Tool("enter_plan_mode", {"reason": "Big"}), Say("Planning."))
            self._wait_until_whole()
            self._approve_what_is_held()
        expect(self.card.locator(".answer")).to_contain_text("Planning.")
        named = re.search(r"\.claude/plans/[\w-]+\.md|\.gemini/tmp/[\w/-]*/plans\b", self._told())
        place = self.bench.machine.home / named[0]
        if self.cli == "claude":
            return [Write(str(place), PLAN), Tool("ExitPlanMode", {})]
        place.mkdir(parents=True, exist_ok=True)
        (place / "coupons.md").write_text(PLAN)
        return [Tool("exit_plan_mode", {"plan_filename": "coupons.md"})]

    def _approve_what_is_held(self):
        press(self.card, "Approve")

    def _wait_until_whole(self):
        expect(self.card.locator(".prompt:not(:has([data-key=cut]))")).to_be_visible()

    def _send(self, message, *replies):
        for reply in replies:
            self.model.reply(reply)
        self.agent.call("agent/send", text=message)

    def _told(self):
        return json.dumps(self.model.requests[-1]).replace("\\", "")
