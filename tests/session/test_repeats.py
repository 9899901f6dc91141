"""When a question gets another key, and when it stops getting them."""

import pytest

from tests.session import chrome
from tests.session.rig import LINE_MODE, RAW_MODE, Rig
from unstuck.approve import repeats


@pytest.mark.parametrize(
    ("line", "alone", "question", "keys"),
    [
        (RAW_MODE, False, "Continue? [y/N] ", ["y"]),
        (RAW_MODE, True, "Continue? [y/N] ", ["y", "\r"]),
        (LINE_MODE, False, "Continue? [y/N] ", ["y\r"]),
        (LINE_MODE, True, "Continue? [y/N] ", ["y\r"] * 3),
        (RAW_MODE, False, "Shall I carry on? ", ["\r"]),
        (LINE_MODE, False, "Shall I carry on? ", ["\r"]),
    ],
)
def test_a_line_gets_a_second_key_only_if_nothing_could_keep_it(line, alone, question, keys):
    rig = Rig(cli="other")
    rig.pty.line, rig.pty.alone = line, alone
    assert (rig.show(question, then=60_000).keys, rig.now.attention) == (keys, "prompt")


def answers(rig, screen, work_ms, rounds):
    for number in range(rounds):
        if rig.show(screen(number), then=700).phase == "held":
            return number
        rig.wait_for_key()
        rig.show("y\n" if rig.pty.line.line_mode else chrome.drawn(""), then=work_ms)
    return rounds


@pytest.mark.parametrize("countdown_ms", [700, 10_000])
@pytest.mark.parametrize(
    ("text", "work_ms", "most"),
    [
        ("failed\nTry again ({})? [y/N] ", 20, 25),
        ("failed at {}\nContinue? [y/N] ", 20, 25),
        ("failed\nTry again? [y/N] ", 3000, 25),
        ("batch {} done\nProcess the next batch? [y/N] ", 1000, 120),
    ],
)
def test_a_loop_goes_on_only_while_it_makes_progress(text, work_ms, most, countdown_ms):
    rig = Rig(cli="other", countdown_ms=countdown_ms)
    assert answers(rig, text.format, work_ms, 120) == most


@pytest.mark.parametrize(
    ("moves", "work_ms", "most"), [(False, 20, 25), (False, 500, 120), (True, 20, 120)]
)
def test_an_agents_dialog_stops_only_if_nothing_happens_in_between(moves, work_ms, most):
    def screen(number):
        return chrome.command(ran=1 + number * moves)

    assert answers(Rig(), screen, work_ms, 120) == most


def test_unchanged_output_counts_on_in_a_server_that_hashes_strings_differently(monkeypatch):
    rig, screen = Rig(cli="other"), "failed\nTry again? [y/N] ".format
    assert answers(rig, screen, 3000, 20) == 20
    monkeypatch.setattr(repeats, "hash", lambda value: hash(value) + 1, raising=False)
    assert answers(rig, screen, 3000, 20) == 5
