"""Gemini CLI hides a question's options at any size. They come from its hook, or after Ctrl+O."""

import pytest
from attrs import evolve

from tests.detect.parts import framed
from tests.session import calls
from tests.session.chrome import COLS, drawn
from tests.session.rig import Rig
from unstuck.core.hooks import HookKind, Question, QuestionRow
from unstuck.shapes import Mode

EXPAND = "\x0f"
FIELD = QuestionRow("Enter a custom value", takes_text=True)


def dialog(*said):
    return drawn(*framed("\n".join(said), COLS).split("\n"))


def short_list(selected="1.  Red", *under):
    said = ("Answer Questions", "", "Which colour?", "", "▲", f"● {selected}", *under, "▼", "")
    return dialog(*said, "Enter to select · Esc to cancel")


def plan(*options):
    hint = "Enter to select · ↑/↓ to navigate · Ctrl+G to edit plan · Esc to cancel"
    return dialog("Ready to start implementation?", "", "Coupons", "", *options, "", hint)


def asking(text, *labels):
    return Question(text, tuple(map(QuestionRow, labels)), multi_select=False)


def shown(mode, *questions):
    rig = Rig(mode, cli="gemini")
    if questions:
        calls.hear(rig, HookKind.CALL, evolve(calls.tool("ask_user"), questions=questions))
    return redrawing(rig)


def redrawing(rig):
    for _ in range(30):
        rig.show(short_list(), then=500)
    return rig


def labels(rig):
    return [option.label for option in rig.now.prompt.options]


@pytest.mark.parametrize(("mode", "keys"), [("manual", []), ("auto", [EXPAND])])
def test_manual_types_nothing_to_see_more(mode, keys):
    rig = shown(mode)
    assert (rig.keys, rig.now.prompt.truncated) == (keys, True)


def test_the_key_comes_once_the_mode_allows_it():
    rig = shown("manual")
    rig.session.set_mode(Mode.AUTO, None)
    assert redrawing(rig).keys == [EXPAND]


def test_a_persons_answer_may_expand_the_list():
    rig = shown("manual")
    request = rig.ask("answer", "p1", ["4"], None)
    assert (redrawing(rig).keys, rig.actions[-1].actor) == ([EXPAND], "person")
    assert "no option '4'" in str(request.error)


@pytest.mark.parametrize("mode", ["manual", "auto"])
def test_the_hook_completes_the_options(mode):
    rig = shown(mode, asking("Which size?", "Red", "Big"), asking("Which colour?", "Red", "Blue"))
    assert (labels(rig), rig.now.prompt.truncated, rig.keys) == (["Red", "Blue"], False, [])


@pytest.mark.parametrize(
    "questions",
    [
        [asking("Which colour?", "Green", "Red")],
        [asking("Which size?", "Red", "Big")],
        [asking("Which colour?", "Red", "Blue"), asking("Which colour?", "Red", "Pink")],
    ],
)
def test_a_call_that_may_be_another_adds_nothing(questions):
    rig = shown("manual", *questions)
    assert (labels(rig), rig.now.prompt.truncated) == (["Red"], True)


def test_an_option_that_is_not_what_the_hook_said_is_not_submitted():
    rig = shown("manual", asking("Which colour?", "Red", "Blue"))
    request = rig.ask("answer", "p1", ["2"], None)
    rig.show(short_list("2.  Pink"), then=10_000)
    assert rig.keys == ["\x1b[B"]
    assert "nothing was submitted" in str(request.error)


@pytest.mark.parametrize("row", ["● 3. Fake", "1. Mix it"])
def test_a_numbered_row_in_a_description_is_no_option(row):
    rig = Rig("manual", cli="gemini").show(short_list("1.  Red", f"      {row}"), then=100)
    assert (labels(rig), rig.now.prompt.question) == (["Red"], "Which colour?")


def test_approving_a_question_names_the_hidden_options_too():
    rig = shown("manual", asking("Which colour?", "Red", "Blue"))
    assert "1 (Red), 2 (Blue)" in str(rig.ask("approve", "p1", None).error)


@pytest.mark.parametrize(("verb", "key"), [("deny", "\x1b"), ("force", "\r")])
def test_no_key_follows_another_answer(verb, key):
    rig = shown("manual", asking("Which colour?", "Red", "Blue"))
    request = rig.ask("answer", "p1", ["2"], None)
    rig.ask("deny", "p1") if verb == "deny" else rig.ask("force")
    rig.show(short_list("2.  Blue"), then=10_000)
    assert rig.keys == ["\x1b[B", key]
    assert "another answer; nothing was submitted" in str(request.error)


def test_a_denial_overtakes_text_that_is_being_typed():
    rig = shown("manual", Question("Which colour?", (QuestionRow("Red"), FIELD), False))
    request = rig.ask("answer", "p1", [], "Teal")
    rig.ask("deny", "p1")
    assert redrawing(rig).keys == ["\x1b"]
    assert "another answer" in str(request.error)


def test_an_answer_outlasts_a_slow_redraw():
    rig = shown("manual", asking("Which colour?", "Red", "Blue"))
    request = rig.ask("answer", "p1", ["2"], None)
    rig.show(drawn(), then=2000).show(short_list("2.  Blue"), then=1000)
    assert (rig.keys, request.error) == (["\x1b[B", "\r"], None)


def test_a_question_that_leaves_during_an_answer_gets_no_enter():
    rig = shown("manual", asking("Which colour?", "Red", "Blue"))
    request = rig.ask("answer", "p1", ["2"], None)
    rig.show(drawn(), then=6000)
    assert (rig.keys, rig.now.prompt) == (["\x1b[B"], None)
    assert "nothing was submitted" in str(request.error)


def test_approve_reaches_an_option_that_a_redraw_hides_meanwhile():
    always, once = "1.  Yes, automatically accept edits", "2.  Yes, manually accept edits"
    rig = Rig("manual", cli="gemini").show(plan(f"● {always}", f"  {once}"), then=2000)
    request = rig.show(plan("▲", f"● {always}", "▼"), then=0).ask("approve", "p1", None, then=3000)
    rig.show(plan("▲", f"● {once}", "▼"), then=1000)
    assert (rig.keys, request.error) == (["\x1b[B", "\r"], None)


def test_an_answered_question_is_not_asked_anew_when_the_transcript_shifts():
    def page(*transcript):
        head = ("  > Ask me", "  ? AskUserQuestion Ask user 2 questions ←", "", "   Which cache?")
        options = ("   ❯ 1. Redis", "     2. None", "     3. Type something...")
        hint = "   ↑/↓: Navigate | ←/→: Switch tabs | Enter: Select | Esc: Cancel"
        return drawn(*transcript, *head, "", *options, "", hint)

    rig = Rig("manual", cli="qwen").show(page(), then=2000)
    rig.ask("answer", "p1", ["1"], None, then=100)
    rig.show(page("  ◆ An earlier answer", ""), then=1500)
    assert (rig.keys, rig.now.prompt.id, rig.now.attention) == (["1"], "p1", None)
    assert rig.wait(3000).now.prompt.id == "p2"
