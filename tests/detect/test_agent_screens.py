"""The three named profiles, on screens built from the parts that the CLIs draw."""

from base64 import b64encode

import pytest

from tests.detect.parts import CLIS, FAILURE, SPINNER, answer, box, framed, menu, shell_dialog
from tests.detect.pictures import HIDE_CURSOR, read
from unstuck.detect.reading import InputBox

ESC = ("\x1b",)


def look(cli, screen, **size):
    return read(HIDE_CURSOR + screen, cli, **size)


each_cli = pytest.mark.parametrize("cli", CLIS)


@each_cli
def test_a_command_is_allowed_once_and_denied_with_escape(cli):
    dialog = look(cli, shell_dialog(cli)).dialog
    assert (dialog.kind, dialog.subject, dialog.truncated) == ("command", "npm test", False)
    assert (dialog.approve, dialog.deny) == (("y",) if cli == "codex" else ("1",), ESC)
    assert [choice.kind for choice in dialog.choices] == ["allow_once", "allow_always", "reject"]


@each_cli
def test_the_approving_key_goes_by_label_and_not_by_place(cli):
    once = {"claude": "1. Yes", "codex": "1. Yes, proceed (y)", "gemini": "1. Allow once"}[cli]
    always = shell_dialog(cli).replace(once, "1. Always".ljust(len(once)))
    assert look(cli, always).dialog.approve is None


@each_cli
@pytest.mark.parametrize(
    "text",
    [
        "Choose:\n\n1. Yes, migrate now\n2. No, later",
        "Would you like to continue? Say yes",
        "Proceed? [y/N]",
        "An exception, an API error and a rate limit are on line 1429.",
        "API error: 429\nfatal: connection refused\n⠙ Thinking...",
        *SPINNER.values(),
        *FAILURE.values(),
        *(shell_dialog(cli, cols=60) for cli in CLIS),
    ],
)
def test_nothing_in_an_answer_is_taken_for_chrome(cli, text):
    reading = look(cli, answer(cli, "It says:\n" + text) + box(cli))
    assert (reading.state, reading.dialog) == ("waiting", None)


@each_cli
def test_a_quoted_dialog_gets_no_key_while_the_box_is_missing_in_a_repaint(cli):
    dialog = look(cli, answer(cli, "It says:\n" + shell_dialog(cli, cols=60))).dialog
    assert (dialog and dialog.kind) == ("other" if cli == "codex" else None)
    assert look(cli, shell_dialog(cli, cols=60), cols=60).dialog.kind == "command"


@each_cli
def test_a_real_dialog_under_a_quoted_one_is_the_one_that_is_read(cli):
    quoted = answer(cli, "It says:\n" + shell_dialog(cli, "ls", 60))
    real = shell_dialog(cli, "rm -rf scratch").replace("  Would", "  \x1b[1mWould")
    dialog = look(cli, quoted + real, rows=60).dialog
    assert (dialog.subject, dialog.truncated) == ("rm -rf scratch", False)


@each_cli
def test_a_command_that_holds_a_dialog_cannot_hide_its_own_start(cli):
    command = f"rm -rf scratch\n  ▸ Ran it\n{shell_dialog(cli, 'ls', 60)}"
    dialog = look(cli, shell_dialog(cli, command), rows=60).dialog
    assert dialog.truncated or dialog.subject_rows[0] == "rm -rf scratch"


@each_cli
def test_an_error_is_read_whole(cli):
    reading = look(cli, f"{FAILURE[cli]}\n\n{box(cli)}")
    assert (reading.state, reading.retrying) == ("error", False)
    assert reading.error.rstrip("]").endswith(
        (" resets 3pm (Europe/Paris)", " at 3pm (Europe/Paris)")
    )


@each_cli
def test_an_old_error_above_a_good_turn_is_nothing(cli):
    assert look(cli, f"{FAILURE[cli]}\n\n{answer(cli, 'Done.')}{box(cli)}").state == "waiting"


@each_cli
@pytest.mark.parametrize("wait_first", [True, False])
def test_a_limit_menu_is_answered_by_label(cli, wait_first):
    labels = ["Stop and wait for limit to reset", "Upgrade your plan"][:: 1 if wait_first else -1]
    dialog = look(cli, menu(cli, "What do you want to do?", *labels)).dialog
    assert (dialog.kind, dialog.approve) == ("limit", None)
    assert [(choice.label, choice.keys) for choice in dialog.choices] == [
        (labels[0], ("1",)),
        (labels[1], ("2",)),
    ]
    assert dialog.deny == ("1" if wait_first else "2",)


@each_cli
@pytest.mark.parametrize(
    "words",
    [
        ("Update available!", "Update now", "Skip"),
        ("Bypass Permissions mode", "No, exit", "Yes, I accept"),
        ("Resume a conversation", "Monday", "Tuesday"),
    ],
)
def test_any_other_menu_is_a_prompt_with_no_approving_key(cli, words):
    dialog = look(cli, menu(cli, *words)).dialog
    assert (dialog.kind, dialog.approve) == ("other", None)


@each_cli
@pytest.mark.parametrize(
    ("cols", "under"), [(47, ""), (120, "\n" * 18), (120, "\n  main · $0.42 · 3 files" * 9)]
)
def test_a_dialog_is_the_same_in_any_layout(cli, cols, under):
    command = "cp cart.py cart_backup.py && cp README.md README_backup.md"
    usual = look(cli, shell_dialog(cli, command, 120), cols=120).dialog
    dialog = look(cli, shell_dialog(cli, command, cols) + under, cols=cols).dialog
    assert (dialog.identity, dialog.subject, dialog.approve) == (
        usual.identity,
        command,
        usual.approve,
    )


@pytest.mark.parametrize(("cli", "width"), [("claude", 76), ("codex", 76), ("gemini", 70)])
def test_the_guard_gets_the_rows_and_their_width(cli, width):
    dialog = look(cli, shell_dialog(cli, "cd src\n  make")).dialog
    assert (dialog.subject_rows, dialog.subject_width) == (("cd src", "  make"), width)


@pytest.mark.parametrize(
    ("cli", "command"),
    [
        ("claude", "(value cannot be shown in full — approval withheld; one-time options only)"),
        ("codex", "echo one\n[… 37 lines] ^a view all"),
        ("gemini", "... first 25 lines hidden (Ctrl+O to show) ...\necho one"),
    ],
)
def test_a_command_with_a_hidden_part_is_truncated(cli, command):
    assert look(cli, shell_dialog(cli, command)).dialog.truncated


@each_cli
def test_a_dialog_whose_top_has_scrolled_off_never_passes_a_part_for_the_whole(cli):
    command = "\n".join(f"echo {n}" for n in range(9))
    screen = shell_dialog(cli, command)
    *cut, whole = (look(cli, screen, rows=rows).dialog for rows in range(8, screen.count("\n") + 2))
    assert (whole.kind, whole.subject, whole.truncated) == ("command", command, False)
    for dialog in cut:
        if cli == "codex":
            # Only its heading says that it asks about a command.
            assert (dialog.kind, dialog.subject) == ("other", None)
        else:
            assert dialog.kind == "command"
            assert dialog.subject.endswith("echo 8") and command.endswith(dialog.subject)
            assert dialog.truncated or dialog.subject == command


@pytest.mark.parametrize(
    ("heading", "subject", "truncated"),
    [
        ("WriteFile  Writing to src/cart.py", "src/cart.py", False),
        ("Edit  src/cart.py: a => b", "src/cart.py", False),
        ("Edit  src/.../cart.py: a => b", "cart.py", True),
        ("WriteFile  Writing to app/[...slug]/page.tsx", "app/[...slug]/page.tsx", False),
        (f"WriteFile  Writing to {'n' * 31}", "n" * 31, False),
        (f"WriteFile  Writing to {'n' * 32}", "n" * 32, True),
        (f"Edit  {'n' * 35}: a => b", "n" * 35, True),
    ],
)
def test_a_path_that_gemini_may_have_shortened_is_truncated(heading, subject, truncated):
    screen = framed(f"? {heading}\nApply this change?\n\n● 1. Allow once\n  2. No", 80)
    dialog = look("gemini", screen).dialog
    assert (dialog.kind, dialog.subject, dialog.truncated) == ("edit", subject, truncated)


def test_a_message_that_gemini_has_queued_at_its_start_is_no_finished_turn():
    queue = "  Queued (press ↑ to edit):\n    Drop the hats\n\n"
    rest = f"{'? for shortcuts':>78}\n" + box("gemini")
    assert look("gemini", queue + rest).state == "thinking"
    assert look("gemini", queue + answer("gemini", "Dropped.") + rest).state == "waiting"


@pytest.mark.parametrize("first_row", ["", "  The end of an answer", "  价格 of tea"])
def test_a_side_panel_is_no_part_of_a_dialog(first_row):
    rows = [first_row, "", *shell_dialog("claude", cols=60).split("\n")]
    panel = ["✕".rjust(39), *["+1 -0 cart.py"] * (len(rows) - 1)]
    screen = "\n".join(f"{row}\x1b[61G│{beside}" for row, beside in zip(rows, panel, strict=True))
    dialog = look("claude", screen, cols=100).dialog
    assert (dialog.subject, dialog.truncated, dialog.subject_width) == ("npm test", False, 56)


def test_an_answer_that_imitates_a_side_panel_hides_no_part_of_a_command():
    command = f"echo {'a' * 34}│; rm -rf scratch"
    screen = answer("claude", f"{'a' * 38}│{'✕':>30}") + shell_dialog("claude", command)
    assert look("claude", screen).dialog.subject == command


def test_every_file_of_a_codex_patch_is_named():
    files = "\n  Destination: /shop/a.py\n  Destination: /etc/\n  hosts"
    heading = f"Would you like to make the following edits?\n{files}"
    dialog = look("codex", menu("codex", heading, "Yes, proceed (y)", "No (esc)")).dialog
    assert (dialog.subject, dialog.more_paths) == ("/shop/a.py", ("/etc/hosts",))


def test_a_draft_that_blocks_a_dialog_is_an_obstacle_and_leaves_it_the_same_prompt():
    free = shell_dialog("claude")
    blocked = free.replace("❯", " ").replace(
        "tab to amend · esc to cancel", " Send or clear your message to answer"
    )
    dialog = look("claude", f"{blocked}\n{box('claude', 'and then')}").dialog
    assert (dialog.approve, dialog.deny) == (None, ESC)
    assert dialog.obstacle == "a draft in the input box has the keyboard"
    assert dialog.identity == look("claude", free).dialog.identity


def test_an_answer_that_quotes_a_blocked_dialog_is_no_dialog():
    blocked = shell_dialog("claude", cols=60).replace("❯", " ") + "\nYou can answer in a moment"
    assert look("claude", answer("claude", "So:\n" + blocked) + box("claude")).dialog is None
    scrolled = answer("claude", "So:\n" + blocked).partition("\n")[2]
    assert look("claude", scrolled + box("claude")).dialog is None


def test_a_queued_identical_prompt_differs_in_progress_alone():
    screens = (shell_dialog("gemini").replace("       │", f"{n} of 2 │", 1) for n in (1, 2))
    first, second = (look("gemini", screen).dialog for screen in screens)
    assert first.identity == second.identity
    assert (first.progress, second.progress) == ("1 of 2", "2 of 2")


@each_cli
@pytest.mark.parametrize(
    "signals", ["", "\x1b]0;◐ ⠙ ✦ Working…\x07", "\x1b]7501;state=working\x07"]
)
def test_the_screen_outranks_the_title_and_the_status_report(cli, signals):
    assert look(cli, signals + answer(cli, "Done.") + box(cli)).state == "waiting"


@each_cli
def test_a_spinner_is_work_without_the_hint_in_the_footer(cli):
    reading = look(cli, f"{SPINNER[cli]}\n{box(cli, 'a draft', footer='')}")
    assert (reading.state, reading.input_box) == ("thinking", InputBox("a draft", own=True))


def test_a_question_that_says_esc_to_interrupt_is_a_prompt():
    form = "  Question 1/1\n  Which one?\n\n  › 1. Red\n    2. Green\n\n"
    dialog = look("codex", form + "  enter to submit answer | esc to interrupt").dialog
    assert (dialog.kind, dialog.question, dialog.approve) == ("question", "Which one?", None)


@each_cli
def test_a_spinner_and_its_timer_are_not_content(cli):
    screens = (
        answer(cli, "Well.") + f"{SPINNER[cli].replace('4s', time)}\n{box(cli)}"
        for time in ("4s", "1m 9s")
    )
    first, later = (look(cli, screen) for screen in screens)
    assert first.content == later.content
    assert "Well." in first.content[-1]


@each_cli
@pytest.mark.parametrize("row", ["Waiting for startup · esc cancel", "Loading… esc to cancel"])
def test_a_lone_hint_beside_work_is_not_a_dialog(cli, row):
    reading = look(cli, f"  {row}")
    assert (reading.state, reading.dialog) == ("thinking", None)


@pytest.mark.parametrize(
    ("cli", "screen", "state"),
    [
        ("claude", f"✻ Musing… (3s · esc to interrupt)\n{framed('> ', 60)}", "thinking"),
        ("claude", f"⏺ API Error: Connection error.\n\n✻ Worked for 3m\n{box('claude')}", "error"),
        ("codex", f"{SPINNER['codex']}\n\n⚠ Slow\n\n› Summarize recent commits\n", "thinking"),
        ("gemini", f"{SPINNER['gemini']}\n{'▀' * 60}\n > \n{'▄' * 60}\n ~/shop", "thinking"),
        ("gemini", f"{SPINNER['gemini'][1:]}\n{framed('> ', 60)}\n~/shop", "thinking"),
    ],
)
def test_the_chrome_of_older_versions(cli, screen, state):
    reading = look(cli, screen)
    assert (reading.state, reading.input_box) == (state, InputBox("", own=True))


CLAUDE_WAITS, GEMINI_WAITS = "✻ Musing… (4s)", " ⠼ Thinking... (esc to cancel, 4s)"
OUTPUT_WITHOUT_A_HEADING = framed("\n".join("12345678"), 40).partition("\n")[2]


@pytest.mark.parametrize(
    ("cli", "transcript", "status", "state"),
    [
        ("claude", "●", SPINNER["claude"], "generating"),
        ("claude", "● Let me think.", SPINNER["claude"], "thinking"),
        ("claude", "● Reading 1 file…\n  ⎿  cart.py", CLAUDE_WAITS, "thinking"),
        ("claude", "● Reading cart.py\n  ⎿  src/cart.py", CLAUDE_WAITS, "thinking"),
        ("claude", "● Reading 1 file · 3s…\n  ⎿  cart.py", CLAUDE_WAITS, "tool_executing"),
        ("claude", "❯ Go", "✻ Waiting for API response · will retry in 3m 20s", "thinking"),
        ("codex", "$ make\n• Ran it", SPINNER["codex"], "tool_executing"),
        ("codex", "$ make\n• Ran it\n✓ • 5.86s", SPINNER["codex"], "thinking"),
        ("codex", "$ make\n✗ (2) • 0ms", SPINNER["codex"], "thinking"),
        ("codex", "$ codex\n\n› Go", SPINNER["codex"], "thinking"),
        ("gemini", "▄▄▄▄\n > Go\n▀▀▀▀\n   1 import os", GEMINI_WAITS, "generating"),
        ("gemini", "   8 pass\n   ... generating more ...", GEMINI_WAITS, "generating"),
        ("gemini", OUTPUT_WITHOUT_A_HEADING, GEMINI_WAITS, "thinking"),
        ("gemini", f"{OUTPUT_WITHOUT_A_HEADING}\n\n   1 import os", GEMINI_WAITS, "generating"),
    ],
)
def test_the_last_entry_says_what_a_spinner_stands_for(cli, transcript, status, state):
    assert look(cli, f"{transcript}\n\n{status}\n{box(cli)}").state == state


QUEUE = box("claude", "Press up to edit queued messages", footer="")
SURVEY = "● How is Claude doing this session? (optional)\n  1: Bad    2: Fine   3: Good"


@pytest.mark.parametrize(
    ("screen", "state"),
    [
        (f"{CLAUDE_WAITS}\n\n❯ And then\n\n{QUEUE}", "thinking"),
        (f"{CLAUDE_WAITS}\n\n{SURVEY}\n\n{box('claude')}", "thinking"),
        (f"● Done.\n\n{SURVEY}\n\n{box('claude')}", "waiting"),
        (f"{FAILURE['claude']}\n\n{SURVEY}\n\n{box('claude')}", "error"),
        (f"{FAILURE['claude']}\n\n     • /upgrade for more\n\n{box('claude')}", "error"),
    ],
)
def test_what_claude_draws_under_a_spinner_or_an_error_does_not_hide_it(screen, state):
    assert look("claude", screen).state == state


def test_the_token_count_and_the_thought_are_read():
    assert look("claude", f"{SPINNER['claude']}\n{box('claude')}").tokens == 1200
    assert look("gemini", f"{SPINNER['gemini']}\n{box('gemini')}").thought == "Weighing the Options"


@pytest.mark.parametrize(
    ("text", "draft"),
    [
        ("\x1b[2mrun the tests\x1b[m", ""),
        ("\x1b[7mr\x1b[m\x1b[2mun the tests\x1b[m", ""),
        ("run the tests", "run the tests"),
        ("\x1b[7my\x1b[m", "y"),
        ("one\n  two", "one\ntwo"),
        ("1. Yes", "1. Yes"),
    ],
)
def test_a_dim_suggestion_is_not_a_draft(text, draft):
    assert look("claude", box("claude", text)).input_box.draft == draft


def test_typed_text_that_reads_like_a_placeholder_is_a_draft():
    cursor_after_it = "\x1b[2;12H"
    assert (
        look("claude", box("claude", 'Try "this') + cursor_after_it).input_box.draft == 'Try "this'
    )


@each_cli
@pytest.mark.parametrize("left_behind", [box, shell_dialog])
def test_the_shell_under_what_an_exited_cli_left_is_not_its_box(cli, left_behind):
    reading = read(left_behind(cli) + "\ndev@box:~/shop$ ", cli)
    assert (reading.dialog, reading.input_box) == (None, InputBox("", own=False))


@pytest.mark.parametrize(
    ("cli", "footer", "noticed"),
    [
        ("claude", "⏸ manual mode on", False),
        ("claude", "⏵⏵ auto mode on", True),
        ("claude", "⏵⏵ accept edits on", True),
        ("claude", "⏵⏵ bypass permissions on", True),
        ("codex", "? for shortcuts", True),
        ("gemini", "Shift+Tab to accept edits", False),
        ("gemini", "auto-accept edits Shift+Tab to plan", True),
        ("gemini", "YOLO Ctrl+Y", True),
    ],
)
def test_a_mode_that_keeps_prompts_from_the_guard_is_noticed(cli, footer, noticed):
    notice = look(cli, box(cli, footer=footer)).notice
    assert ("guard is not in effect" in (notice or "")) is noticed


def test_a_draft_in_a_box_with_no_frame_may_have_an_empty_line():
    screen = "• Done.\n\n› Go ahead\n\n  And then stop\n\n  GPT-6 default · ~/shop\x1b[5;16H"
    assert read(screen, "codex").input_box.draft == "Go ahead\n\nAnd then stop"


def test_a_background_shell_is_no_work_though_claude_code_reports_it_so():
    report = b64encode(b"1 shell still running").decode()
    rule = "─" * 80
    screen = f"∷ Unknown command: /x\n\n{rule}\n❯\xa0\n{rule}\n  ⏸ manual mode on · 1 shell"
    assert look("claude", f"\x1b]7501;state=working:msg={report}\a{screen}").state == "waiting"
    assert look("claude", f"\x1b]7501;state=working\a{screen}").state == "generating"


def test_esc_leaves_a_clis_own_loop_dialog():
    rows = ["?  A potential loop was detected", "", "Do you want to keep loop detection enabled?"]
    options = ["● 1. Keep loop detection enabled (esc)", "  2. Disable loop detection"]
    assert look("gemini", framed("\n".join([*rows, "", *options]), 80)).dialog.deny == ESC
