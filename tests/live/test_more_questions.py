"""OpenCode, Copilot CLI and Qwen Code take one option. Any other answer is refused with no key."""

import pytest

from tests.agentlab.model import Say
from tests.live.test_questions import DATABASES, EXTRAS, labels, told
from tests.support.client import until
from tests.support.questions import form, question

pytestmark = [
    pytest.mark.live,
    pytest.mark.timeout(400),
    pytest.mark.parametrize("lab", ["opencode", "copilot", "qwen"], indirect=True),
]


def ask(lab, agent, *questions):
    lab.model.reply(form(lab.cli, questions))
    agent.call("send", text="Ask me")
    return agent.until(lambda now: len((now["prompt"] or {}).get("options", ())) == 5)["prompt"]


def refused(agent, **answer):
    keys = agent.keys
    return agent.error("answer", **answer).code == -32602 and agent.keys == keys


def ended(agent, words):
    agent.until_shown(words)
    agent.until(lambda now: now["atInputBox"] and now["activity"]["state"] == "waiting")


def test_one_option_is_submitted_and_the_rest_is_refused(lab, start):
    agent = start(cols=106, rows=30)
    database = question(lab.cli, "Database", "Which database?", DATABASES)
    assert labels(ask(lab, agent, database))[:4] == DATABASES
    assert refused(agent, text="Paper")
    assert refused(agent, optionIds=["5"])
    lab.model.reply(Say("Files, then."))
    agent.call("answer", optionIds=["4"])
    ended(agent, "Files, then.")
    answered = {"opencode": '="Files"', "copilot": "responded: Files", "qwen": "**: Files"}
    assert answered[lab.cli] in told(lab).replace("\\", "")

    cache = question(lab.cli, "Cache", "Which cache?", ["Redis", "None"])
    first = ask(lab, agent, database, cache)
    lab.model.reply(Say("Next."))
    if lab.cli == "copilot":
        assert refused(agent, optionIds=["2"])
        agent.call("deny")
    else:
        agent.call("answer", optionIds=["2"])
        second = agent.until_prompt(other_than=first["id"])
        agent.call("answer", promptId=second["id"], optionIds=["1"])
        review = agent.until_prompt(other_than=second["id"])
        if lab.cli == "opencode":
            assert review["question"] == "Submit these answers?"
            agent.call("approve", force=True)
        else:
            agent.call("answer", promptId=review["id"], optionIds=["1"])
    ended(agent, "Next.")

    ask(lab, agent, question(lab.cli, "Extras", "Which extras?", EXTRAS, several=True))
    assert refused(agent, optionIds=["2"])
    assert refused(agent, optionIds=["1", "2"])


def test_no_digit_goes_into_a_field_that_a_person_has_opened(lab, start):
    agent = start(cols=106, rows=30)
    ask(lab, agent, question(lab.cli, "Database", "Which database?", DATABASES))
    sent = agent.keys
    if lab.cli == "copilot":
        # Its field takes the place of the input box, and arrows leave it.
        for label in (*DATABASES[1:], "Other"):
            agent.call("input", data="\x1b[B")
            agent.until_shown(f"❯ {label}")
        agent.until_shown("Type your answer...")
        assert agent.error("send", text="Hello").code == 1005
        lab.model.reply(Say("Files, then."))
        agent.call("answer", optionIds=["4"])
        ended(agent, "Files, then.")
        assert "responded: Files" in told(lab)
    else:
        before = agent.screen()
        agent.call("input", data="5")
        until(lambda: agent.screen() != before)
        # The first try may meet the prompt just as a person's key gives it a new id.
        until(lambda: "text field" in agent.error("answer", optionIds=["2"]).message)
        assert agent.keys == sent
