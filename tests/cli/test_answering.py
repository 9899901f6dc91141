"""Questions, diffs and denials from the command line and `top`, with a stand-in's screens."""

import re

import pytest

from tests.cli.scenes import BOX, RULE, dialog
from tests.support.client import RpcError, until
from unstuck.cli.drawing import prompts
from unstuck.cli.field_names import in_users_words

DOWN = b"\x1b[B"
PASTES = "\x1b[?2004h"


def question(selected=1, field="Type something else"):
    rows = [PASTES + RULE, "  Ask · Colour", "", "  Name the colour"]
    for number, label in enumerate(("Red", "Blue", field), 1):
        rows += [f"  {'❯' if number == selected else ' '} {number}. {label}"]
        rows += [f"       All in {label}"] * (number < 3)
    return [*rows, "", "  ↑/↓ to navigate · enter to select · esc to cancel"]


def asking(puppet, observer, rows):
    front = puppet("front", rows)
    agent = front.spawn(observer)
    agent.until_prompt()
    return front, agent


def test_ls_screen_and_explain_show_a_question(sandbox, observer, puppet):
    asking(puppet, observer, question())
    listed = sandbox.out("ls")
    assert "asks [question] Name the colour" in listed
    assert listed.endswith("    1 Red  All in Red\n    2 Blue  All in Blue\n")
    assert sandbox.out("answer", "front").startswith("Name the colour\n\n1 Red")
    assert sandbox.out("screen", "front").splitlines()[:2] == [RULE, "  Ask · Colour"]
    assert "Question  Name the colour" in sandbox.out("explain", "front")
    assert "no agent has the name or id 'back'" in sandbox.run("explain", "back").stderr


def test_a_bad_answer_names_flags_and_labels_and_types_nothing(sandbox, observer, puppet):
    front, _ = asking(puppet, observer, question())
    for words, said in [
        (("answer", "front", "Green"), "'Green' is not an option: 1 Red · 2 Blue · --text"),
        (("answer", "front", "red", "2"), "OPTION: this prompt takes only one answer"),
        (("answer", "front", "--text", "a\nb"), "--text: must be one line"),
        (("approve", "front", "--option", "9"), "--option: the prompt has no option '9'"),
        (("deny", "front", "--message", " "), "--message: must not be blank"),
    ]:
        done = sandbox.run(*words)
        assert (done.returncode, said in done.stderr) == (2, True), done
    assert front.keys == b""


def test_enter_is_not_sent_when_the_selection_does_not_move(sandbox, observer, puppet):
    front, _ = asking(puppet, observer, question())
    done = sandbox.run("answer", "front", "Blue")
    assert (done.returncode, "nothing was submitted" in done.stderr) == (124, True), done
    assert front.keys == DOWN


def test_an_answer_stops_when_another_prompt_takes_its_place(observer, puppet):
    front, agent = asking(puppet, observer, question())
    request = observer.start("agent/answer", agentId=agent.id, optionIds=["2"])
    front.until_keys(DOWN)
    front.show(dialog("rm -rf src"))
    with pytest.raises(RpcError, match="1002"):
        observer.result(request)
    assert front.keys == DOWN


def test_top_picks_an_option_and_denies_with_a_reason(sandbox, observer, puppet):
    front, _ = asking(puppet, observer, question())
    puppet("other").spawn(observer)
    window = sandbox.window("top", cols=106, rows=13)
    window.until_shown("2 Blue  All in Blue")
    assert not re.search("┃.*──", window.text)
    window.type("v")
    window.until_shown("front asks")
    window.type("q")
    window.until_shown("1-2 pick")
    # Selecting the card by key skips the delay that protects a new prompt.
    window.type("jk2")
    front.until_keys(DOWN)
    front.show(question(2))
    front.until_keys(DOWN + b"\r")
    front.show(dialog("rm -rf src"))
    window.until_shown("rm -rf src")
    window.type("Dkeep q\x7fit\r")
    front.until_keys(DOWN + b"\r\x1b")
    front.show(BOX)
    until(lambda: b"I denied that: keep it" in front.keys, "the message")


def test_typing_a_reason_in_top_stops_the_deadline(sandbox, observer, puppet):
    front = puppet("front", dialog("rm -rf src"))
    agent = front.spawn(observer, mode="unattended")
    agent.until(lambda now: now["approval"]["deadline"])
    window = sandbox.window("top")
    window.until_shown("D deny, saying why")
    window.type("Dkeep")
    now = agent.until(lambda now: not now["approval"]["deadline"])
    assert (now["approval"]["phase"], front.keys) == ("held", b"")


def test_top_types_an_answer(sandbox, observer, puppet):
    front, _ = asking(puppet, observer, question(3))
    window = sandbox.window("top", cols=106, rows=13)
    window.until_shown("t type an answer")
    window.type("tTeal\r")
    pasted = b"\x1b[200~Teal\x1b[201~"
    front.until_keys(pasted)
    front.show(question(3, "Teal"))
    front.until_keys(pasted + b"\r")


def test_a_diff_is_counted_and_coloured_and_stays_text(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    diff = "--- a/x.sql\n+++ b/x.sql\n@@ -1 +1 @@\n--- old\n+new\x1b[2J\n"
    change = {"path": "/srv/x.sql", "kind": "update", "diff": diff, "truncated": False}
    prompt = {"cwd": "/srv", "changes": [change], "plan": None}
    assert [str(line) for line in prompts.file_lines(prompt)] == ["update x.sql  +1 -1"]
    assert [line.styled() for line in prompts.details(prompt)] == [
        "\x1b[36m@@ -1 +1 @@\x1b[m",
        "\x1b[31m--- old\x1b[m",
        "\x1b[32m+new\\x1b[2J\x1b[m",
    ]


def test_a_field_that_no_flag_stands_for_is_left_out_and_other_words_stay():
    assert in_users_words("optionId: no such option") == "no such option"
    assert in_users_words("git: it failed", "usage: [--all]") == "git: it failed"
    assert (
        in_users_words("config.maxTokens: too many", "[--max-tokens N]") == "--max-tokens: too many"
    )


def test_the_shell_completes_commands_flags_and_agents(sandbox, observer, puppet):
    puppet("front").spawn(observer)
    assert "complete " in sandbox.out("completion", "bash")
    file = sandbox.folder / "completions"
    for line, wanted in {"ans": "answer", "deny --me": "--message", "screen f": "front"}.items():
        env = {"COMP_LINE": f"unstuck {line}", "COMP_POINT": str(len(line) + 8)}
        sandbox.run(env={**env, "_ARGCOMPLETE": "1", "_ARGCOMPLETE_STDOUT_FILENAME": str(file)})
        assert file.read_text().strip() == wanted


def test_a_typed_secret_is_not_stored_when_the_next_prompt_shows_it(sandbox, observer):
    script = 'read -p "What is the deploy key? " x; read -p "Use $x? [y/N] " y'
    agent = observer.spawn("bash", "--norc", "-c", script)
    agent.until_prompt()
    agent.call("answer", text="swordfish")
    agent.until(lambda now: now["prompt"] and "Use" in now["prompt"]["text"])
    agent.call("deny")
    assert "Use [masked]?" in agent.call("history")["actions"][-1]["subject"]
    assert not [each for each in sandbox.home.glob("*.jsonl") if "swordfish" in each.read_text()]
