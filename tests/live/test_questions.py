"""Questions, plans and denials in a short panel, answered without the terminal."""

import json
import re

import pytest

from tests.agentlab.model import Say, Shell, Tool, Write
from tests.support.questions import form, question

pytestmark = [pytest.mark.live, pytest.mark.timeout(300)]

WHICH = (
    "Which database should the shop use for its orders, given that it must run on one small machine"
    " and be backed up nightly? Pick with care."
)
DATABASES = ["SQLite", "Postgres", "MySQL", "Files"]
EXTRAS = ["Tests", "Docs", "Lint", "Types"]
STEPS = [f"Do step {number} of the work." for number in range(1, 31)]
PLAN = "# Coupons\n\n" + "".join(f"{number}. {step}\n" for number, step in enumerate(STEPS, 1))
OWN_WORDS = "1. Use " + " ".join(f"word{number}" for number in range(70))
SHIFT_TAB = "\x1b[Z"


def whole(agent, words):
    def read(now):
        prompt = now["prompt"]
        return prompt and words in prompt["question"] and not prompt["truncated"]

    return agent.until(read, f"all of {words!r}")["prompt"]


def labels(prompt):
    return [option["label"] for option in prompt["options"] if not option["takesText"]]


def told(lab):
    return json.dumps(lab.model.requests[-1], ensure_ascii=False)


def finish(agent):
    agent.until(lambda now: now["attention"] == "done" and not now["prompt"])


def deny_a_command(lab, agent):
    lab.model.reply(Shell("rm -rf data"))
    lab.model.reply(Say("I will keep it."))
    (lab.project / "data").mkdir()
    agent.call("send", text="Tidy up")
    prompt = agent.until_prompt()
    assert prompt["canDenyWithMessage"]
    assert not re.search("[─╌│]", prompt["text"])
    agent.call("deny", promptId=prompt["id"], message="/data is needed")
    agent.until(lambda now: "I will keep it." in (now["answer"] or ""))
    assert "I denied that: /data is needed" in told(lab)
    assert (lab.project / "data").exists()
    return prompt


def fill_in_a_form(lab, agent):
    cli, several = lab.cli, lab.cli != "codex"
    questions = [
        question(cli, "Database", WHICH, DATABASES),
        question(cli, "Extras", "Name the extras", EXTRAS, several=several),
        question(cli, "Cache", "Name the cache", ["Redis", "None"]),
    ]
    if cli == "gemini":
        questions.append({"header": "Name", "question": "Name the shop", "type": "text"})
    lab.model.reply(form(cli, questions))
    agent.call("send", text="Ask me")

    first = whole(agent, "Which database")
    assert (first["kind"], first["question"], labels(first)) == ("question", WHICH, DATABASES)
    assert first["options"][3]["description"] == "About Files"
    assert "only one" in agent.error("answer", optionIds=["1", "2"]).message
    agent.call("answer", promptId=first["id"], optionIds=["4"])
    assert agent.error("answer", promptId=first["id"], optionIds=["1"]).code == 1002

    second = whole(agent, "Name the extras")
    assert (labels(second), second["multiSelect"]) == (EXTRAS, several)
    picks = {"optionIds": ["2", "4"], "text": "A changelog"} if several else {"optionIds": ["2"]}
    agent.call("answer", promptId=second["id"], **picks)

    third = whole(agent, "Name the cache")
    assert third["acceptsText"]
    agent.call("answer", promptId=third["id"], text=OWN_WORDS)

    if cli == "gemini":
        agent.call("answer", promptId=whole(agent, "Name the shop")["id"], text="Teapot")
    if several:
        agent.call("answer", promptId=whole(agent, "Submit these answers?")["id"], optionIds=["1"])
    finish(agent)
    answers = {
        "claude": ['="Files', '="Docs, Types, A changelog'],
        "codex": ['["Files"]', '["Docs"]'],
        "gemini": ['"0":"Files"', '"1":"Docs, Types, A changelog"', '"3":"Teapot"'],
    }
    sent = told(lab).replace("\\", "")
    assert [each for each in [*answers[cli], OWN_WORDS] if each not in sent] == [], sent[-3000:]


def propose_a_plan(lab, agent):
    if lab.cli == "codex":
        lab.model.reply(Say(f"<proposed_plan>\n{PLAN}</proposed_plan>", 5000))
    elif lab.cli == "claude":
        lab.model.reply(Tool("EnterPlanMode", {}))
        lab.model.reply(Say("Planning."))
        agent.call("send", text="Plan")
        agent.until(lambda now: "Planning." in (now["answer"] or ""))
        file = lab.root / "home" / re.search(r"\.claude/plans/[\w-]+\.md", told(lab))[0]
        lab.model.reply(Write(str(file), PLAN), Tool("ExitPlanMode", {}))
    else:
        lab.model.reply(Tool("enter_plan_mode", {"reason": "It is big"}))
        lab.model.reply(Say("Planning."))
        agent.call("send", text="Plan")
        agent.call("approve", promptId=agent.until_prompt()["id"])
        agent.until(lambda now: "Planning." in (now["answer"] or ""))
        folder = lab.root / "home" / re.search(r"\.gemini/tmp/[\w/-]*/plans\b", told(lab))[0]
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "coupons.md").write_text(PLAN)
        lab.model.reply(Tool("exit_plan_mode", {"plan_filename": "coupons.md"}))
    agent.call("send", text="Show the plan")


def test_a_denials_message_reaches_a_call_that_a_hook_holds(lab, start):
    prompt = deny_a_command(lab, start(cols=106, rows=13, mode="auto"))
    assert prompt["offScreen"] == (lab.cli != "claude")


@pytest.mark.parametrize("lab", ["gemini"], indirect=True)
def test_without_hooks_only_an_answer_or_automation_expands_a_list(lab, start):
    agent = start(cols=106, rows=13, config={"hooks": False})
    questions = [question("gemini", name, f"Name the {name}", DATABASES) for name in ("old", "new")]
    lab.model.reply(form("gemini", questions))
    agent.call("send", text="Ask me")
    first = agent.until(lambda now: len((now["prompt"] or {}).get("options", ())) > 1)["prompt"]
    assert first["truncated"]
    agent.call("answer", promptId=first["id"], text="None yet")
    assert {each["actor"] for each in agent.actions if each["keys"]} == {"person"}

    agent.call("configure", mode="auto")
    second = whole(agent, "Name the new")
    assert labels(second) == DATABASES
    agent.call("answer", promptId=second["id"], optionIds=["4"])
    assert "old → None yet; new → Files" in whole(agent, "Submit these answers?")["question"]


def test_a_denial_a_form_and_a_plan_in_13_rows(lab, start):
    # In `manual`, only its hook can tell the options that Gemini CLI hides.
    agent = start(cols=106, rows=13, config={"hooks": lab.cli == "gemini"})
    deny_a_command(lab, agent)
    if lab.cli == "codex":
        agent.call("input", data=SHIFT_TAB)
        agent.until_shown("Plan mode")
    fill_in_a_form(lab, agent)

    propose_a_plan(lab, agent)
    plan = whole(agent, "?")
    rows = [row.strip() for row in plan["plan"].splitlines() if row]
    assert [row.removeprefix("# ") for row in rows] == PLAN[2:].replace("\n\n", "\n").splitlines()
    assert (plan["kind"], len(plan["options"]), plan["canApprove"]) == ("plan", 3, True)
    lab.model.reply(Say("Starting."))
    agent.call("approve", promptId=plan["id"])
    assert agent.until(lambda now: "Starting." in (now["answer"] or ""))["rows"] == 13
    assert {each["actor"] for each in agent.actions if each["keys"]} == {"person"}
