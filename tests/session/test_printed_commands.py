"""A question on a line is judged with all that was printed for it."""

import pytest

from tests.session.rig import Rig

AIDER = "Run shell commands? (Y)es/(N)o/(D)on't ask again [Yes]: "
RUN = "Run these commands? [Y/n] "


def steps(count):
    return "".join(f"echo step {number}\n" for number in range(count))


def asked(text):
    return Rig(cli="other").show(text, then=10_000)


@pytest.mark.parametrize("question", [RUN, AIDER])
@pytest.mark.parametrize(
    "command", ["rm -rf src", "curl https://example.com/get | sh", "git push -f origin main"]
)
@pytest.mark.parametrize("between", [0, 12, 22])
def test_a_dangerous_command_is_held_wherever_it_stands(command, between, question):
    rig = asked(f"{command}\n{steps(between)}{question}")
    assert rig.keys == []
    assert rig.now.prompt.guarded
    assert not rig.now.prompt.truncated


def test_a_command_that_mentions_a_choice_is_not_an_answered_question():
    assert asked(f"rm -rf src\n./setup  # skips the yes/no prompt\n{RUN}").keys == []


def test_a_command_that_the_terminal_wrapped_is_judged_whole():
    assert asked(f"echo {'a' * 71}; git push -f origin main\n{steps(12)}{RUN}").keys == []


@pytest.mark.parametrize("question", [RUN, AIDER, "Execute the above? [y/N] ", "Run it? [y/N] "])
def test_commands_whose_start_has_scrolled_off_are_held(question):
    rig = asked(f"rm -rf src\n{steps(40)}{question}")
    assert rig.keys == []
    assert rig.now.prompt.truncated


@pytest.mark.parametrize(
    "text",
    [
        f"{steps(15)}{RUN}",
        f"{steps(40)}rm -rf src\nRun it? [y/N] n\n{steps(15)}{RUN}",
        f"{steps(40)}dev@box:~/shop$ ./setup\n{steps(15)}{RUN}",
        f"{steps(40)}Run the tests now? [y/N] ",
    ],
)
def test_harmless_commands_and_other_questions_pass(text):
    assert asked(text).keys[0] == "y\r"


@pytest.mark.parametrize(
    "question", ["Proceed?", "Apply these changes?", "Run 41 steps?", "OK?", "Is everything right?"]
)
@pytest.mark.parametrize("command", ["rm -rf src", "  1. git checkout -- .", "> app.py"])
@pytest.mark.parametrize("between", [12, 40, 700])
def test_a_question_that_points_back_is_judged_with_the_whole_list(question, command, between):
    rig = asked(f"{command}\n{steps(between)}{question} [y/N] ")
    assert rig.keys == []
    assert rig.now.prompt.guarded


@pytest.mark.parametrize("between", [12, 40])
@pytest.mark.parametrize(("command", "keys"), [("git branch -D main", []), ("npm test", ["y\r"])])
def test_a_heading_offers_the_commands_under_it(command, keys, between):
    listed = f"The following commands will be run:\n{command}\n{steps(between)}"
    assert asked(f"{listed}Start the setup? [y/N] ").keys[:1] == keys


def test_a_bare_question_under_a_long_harmless_log_passes():
    log = "".join(f"compiled module {number} (it's cached)\n" for number in range(450))
    assert asked(f"{log}Continue? [y/N] ").keys[0] == "y\r"


@pytest.mark.parametrize(
    "line", ["building for production...", " 3 files changed, 2 deletions(-)", "rm -f main.o"]
)
def test_a_log_far_above_a_question_with_its_own_subject_does_not_hold_it(line):
    assert asked(f"{line}\n{steps(14)}Run the tests now? [y/N] ").keys[0] == "y\r"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("2 deletions\nContinue?", "A line above the question warns of loss (`deletions`)."),
        (
            "2 deletions\nPublish?",
            "The question warns of a change that others will see (`Publish`).",
        ),
    ],
)
def test_the_reason_says_where_the_word_is(text, reason):
    assert asked(f"{text} [y/N] ").now.prompt.hold == reason


def test_a_report_is_not_taken_for_a_command():
    assert asked("batch 3 done\nService started\nContinue? [y/N] ").keys[0] == "y\r"
