"""An error whose first row has left the screen is told from an answer by its colour or its end."""

import pytest

from tests.detect.parts import box
from tests.detect.pictures import ALTERNATE_SCREEN, read
from tests.session.rig import Rig

TEXT = "the help center and include the request ID"
REDS = ["31", "91", "38;5;211", "38;2;255;107;128", "38;2;171;43;63", "38;2;255;34;34"]
SHADED_BOX = f" ~/shop\n╻{'▄' * 79}\n┃\n╹{'▀' * 79}\n Interactive · Manual Approval"


def screen(cli, colour):
    margin = {"claude": "  ", "codex": "", "copilot": "   ", "aider": ""}[cli]
    rows = f"{margin}\x1b[{colour}m{TEXT}\x1b[m\n" * 5
    if cli == "aider":
        return f"{rows}\n{'─' * 80}\ndiff> "
    if cli == "copilot":
        return f"{ALTERNATE_SCREEN}  Current   Sessions   Issues\n\n{rows}\n{SHADED_BOX}"
    return ("› Fix it\n" if cli == "codex" else "") + f"{rows}\n{box(cli)}"


@pytest.mark.parametrize("cli", ["claude", "codex", "aider"])
@pytest.mark.parametrize("colour", REDS)
def test_red_rows_are_an_error(cli, colour):
    reading = read(screen(cli, colour), cli)
    assert (reading.state, reading.error) == ("error", " ".join([TEXT] * 5))


@pytest.mark.parametrize("cli", ["claude", "codex", "aider"])
@pytest.mark.parametrize("colour", ["39", "32", "38;5;248", "38;2;215;119;87", "38;2;0;0;0"])
def test_other_colours_are_not(cli, colour):
    assert read(screen(cli, colour), cli).state == "waiting"


@pytest.mark.parametrize(
    ("cli", "end"), [("claude", "✻ Cooked for 3s · done 7:36 AM"), ("codex", "  Worked for 3s")]
)
def test_an_answer_that_ends_in_removed_lines_is_not(cli, end):
    diff = "  \x1b[31m-gone away\x1b[m\n" * 5
    assert read(f"{diff}\n{end}\n\n{box(cli)}", cli).state == "waiting"


@pytest.mark.parametrize(("colour", "state"), [("39", "error"), ("38;2;223;223;223", "waiting")])
def test_copilot_gives_only_an_answer_a_colour(colour, state):
    assert read(screen("copilot", colour), "copilot").state == state


def qwen(*rows):
    rule = "─" * 80
    foot = ["", rule, ">   Type your message or @path/to/file", rule, "  ➜ shop · lab-coder"]
    return "\x1b[H\x1b[J" + "\n".join([*rows, *foot]) + f"\x1b[{len(rows) + 3};3H"


@pytest.mark.parametrize(
    ("end", "error"),
    [
        ("again.] (Press Ctrl+Y to retry)", f"{TEXT} again.]"),
        ("again.] (Press Ctrl+Y\n    to retry)", f"{TEXT} again.]"),
        ("(Press Ctrl+Y to retry) is what it says.", None),
        ("again.", None),
    ],
)
def test_qwen_ends_only_an_error_with_its_hint(end, error):
    assert read(qwen(f"    {TEXT}", *f"    {end}".split("\n")), "qwen").error == error


def test_an_error_keeps_the_first_words_that_were_seen():
    rig = Rig(cli="qwen").show(qwen("  > Go on", "  ✕ [API Error: 401 Ask"), then=300)
    rig.show(qwen(f"    {TEXT}] (Press Ctrl+Y to retry)"), then=3000)
    assert (rig.now.attention, rig.now.activity.error) == ("error", "[API Error: 401 Ask")
