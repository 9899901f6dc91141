"""What OpenCode, Qwen Code and Aider draw that could get a key for the wrong command."""

import pytest

from tests.detect.pictures import ALTERNATE_SCREEN, HIDE_CURSOR, read
from tests.session.rig import Rig

BUTTONS = ("Allow once", "Allow always", "Reject")
GREY = "\x1b[38;2;108;112;134m"
LEFT = "\x1b[D"
RUN = "Run shell command{}? (Y)es/(N)o/(D)on't ask again [Yes]: "


def opencode(command, lit=("Allow once",)):
    buttons = "   ".join(f"\x1b[43m{each}\x1b[m" if each in lit else each for each in BUTTONS)
    rows = ["△ Permission required", "  # Shell command", "", *f"$ {command}".split("\n"), "", ""]
    rows += [f" {buttons}   ⇆ select  enter confirm", ""]
    screen = "\n".join(f"  ┃  {row}".rstrip() for row in ["", *rows])
    return read(ALTERNATE_SCREEN + HIDE_CURSOR + screen, "opencode").dialog


def qwen(heading, body, others="2. No (esc)"):
    question = f"   Allow execution of: 'echo'?\n\n   › 1. Yes, allow once\n     {others}"
    screen = f"  ? Shell {heading} ←\n\n     {body}\n\n{question}"
    return read(ALTERNATE_SCREEN + HIDE_CURSOR + screen, "qwen").dialog


def aider(subject, question=None, above="Tokens: 2k sent, 9 received.\n"):
    question = question or RUN.format("s" * ("\n" in subject))
    return Rig(cli="aider").show(f"{above}\n\x1b[7m{subject}\x1b[m\n{question}", then=10_000)


@pytest.mark.parametrize(
    ("lit", "keys"),
    [
        (["Allow once"], ("\r",)),
        (["Allow always"], (LEFT, "\r")),
        (["Reject"], (LEFT, LEFT, "\r")),
        ([], None),
        (BUTTONS, None),
    ],
)
def test_enter_goes_only_to_a_button_that_is_seen_to_be_selected(lit, keys):
    assert opencode("ls", lit).approve == keys


@pytest.mark.parametrize(("rows", "truncated"), [(6, False), (7, True)])
def test_a_dialog_of_full_height_may_have_lost_rows(rows, truncated):
    assert opencode("\n".join(["ls"] * rows)).truncated == truncated


def test_a_list_in_a_command_is_not_the_dialogs_options():
    dialog = opencode("cat <<END\n> 1. Allow once\n  2. Reject\nEND")
    assert (dialog.approve, dialog.truncated) == (("\r",), False)


def test_a_question_that_runs_past_the_screen_is_a_prompt_with_no_options():
    rows = ["", "Which database?", "", "1. SQLite", "   One file", "2. Postgres"]
    screen = ALTERNATE_SCREEN + HIDE_CURSOR + "\n".join(f"  ┃  {row}" for row in rows)
    dialog = read(screen, "opencode", rows=len(rows)).dialog
    assert (dialog.kind, dialog.question) == ("question", "Which database?")
    assert (dialog.choices, dialog.approve, dialog.truncated) == ((), None, True)
    assert read(screen, "opencode").dialog is None


def test_what_a_row_has_lost_is_read_from_the_heading():
    dialog = qwen("echo one; rm -rf src (Greet)", "echo one;\n     -rf src")
    assert (dialog.subject, dialog.truncated) == ("echo one; rm -rf src", False)


def test_a_subshell_is_not_taken_for_the_description():
    assert qwen("echo one && (rm -rf src)", "echo one && (rm -rf src)").truncated


@pytest.mark.parametrize("above", ["Tokens: 2k\n", "Tokens: 2k\n\x1b[7mCommit abc1234 Fix\x1b[m\n"])
def test_a_highlighted_command_is_approved(above):
    rig = aider("ls\n\n# and then\npwd", above=above)
    assert (rig.now.prompt.subject, rig.keys[0]) == ("ls\n\n# and then\npwd", "y")


@pytest.mark.parametrize(
    "commands",
    ["rm -rf src\n\nls", "rm -rf src\nTokens: 2k sent\n\nls", 'echo "\nrm -rf src\n"'],
)
def test_every_highlighted_line_is_judged_by_itself(commands):
    rig = aider(commands)
    assert (rig.keys, rig.now.prompt.guarded, rig.now.prompt.truncated) == ([], True, False)


def test_commands_whose_start_has_scrolled_away_are_held():
    rig = aider("rm -rf src\n" + "ls\n\n" * 40 + "ls")
    assert (rig.keys, rig.now.prompt.truncated) == ([], True)


@pytest.mark.parametrize(
    ("subject", "question"),
    [
        ("../notes.txt", "Create new file?"),
        (".aider.conf.yml", "Create new file?"),
        ("pip install playwright", "Run pip install?"),
        ("https://example.com", "Open URL for more info?"),
    ],
)
def test_these_are_for_a_person(subject, question):
    rig = aider(subject, f"{question} (Y)es/(N)o [Yes]: ")
    assert (rig.keys, rig.now.prompt.hold is not None) == ([], True)


@pytest.mark.parametrize(
    ("text", "colour", "draft"),
    [("Run the tests", GREY, ""), ("Run the tests", "", "Run the tests"), ("/help", GREY, "/help")],
)
def test_a_suggestion_in_grey_is_no_draft(text, colour, draft):
    row = f"> \x1b[48;2;212;212;212m{text[0]}\x1b[m{colour}{text[1:]}\x1b[m"
    screen = f"{'─' * 80}\n{row}\n{'─' * 80}\n  ➜ shop\x1b[2;3H"
    assert read(ALTERNATE_SCREEN + screen, "qwen").input_box.draft == draft


def test_a_trust_dialog_that_has_lost_its_first_option_is_read_on_a_taller_screen():
    rows = ("Trusting a folder allows Qwen Code to run commands.", "  2. Trust parent folder (srv)")
    framed = "".join(f"   │ {row}\n" for row in (*rows, "  3. Don't trust (esc)"))
    screen = f"{ALTERNATE_SCREEN}{HIDE_CURSOR}   ╭{'─' * 60}\n{framed}   ╰{'─' * 60}"
    rig = Rig("manual", cli="qwen").wait(2000).show(screen, then=1000)
    assert (rig.now.prompt.kind, rig.now.prompt.truncated) == ("trust", True)
    assert rig.pty.sizes and rig.keys == []


def test_qwen_shows_an_ask_rule_only_by_offering_nothing_lasting():
    usual = "2. Always allow run 'echo *' commands in this project\n     3. No (esc)"
    assert "`ask` rules" in qwen("echo a", "echo a").note
    assert qwen("echo a", "echo a", usual).note is None
