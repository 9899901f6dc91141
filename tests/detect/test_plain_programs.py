"""The `other` profile: questions on a line, shells, pagers, and the chrome of unknown CLIs."""

import pytest

from tests.detect.pictures import ALTERNATE_SCREEN, HIDE_CURSOR, read
from unstuck.detect.reading import InputBox

Y, YES, ENTER = ("y", "\r"), ("yes", "\r"), ("\r",)


@pytest.mark.parametrize(
    ("line", "kind", "score", "approve"),
    [
        ("Continue? [y/N] ", "confirm", 2, Y),
        ("Do you want to continue? [Y/n] ", "confirm", 2, Y),
        ("⚠️ Allow? (y/n)", "confirm", 2, Y),
        ("Proceed ([y]/n)? ", "confirm", 2, Y),
        ("Ok to proceed? (y) ", "confirm", 2, Y),
        ("Is this ok [y/d/N]: ", "confirm", 2, Y),
        ("Overwrite (y/n)? ", "confirm", 2, Y),
        ("? Install them? › (y/N)", "confirm", 2, Y),
        ("Run it? (y or n) ", "confirm", 2, Y),
        ("Add it to the chat? (Y)es/(N)o/(D)on't ask again [Yes]: ", "confirm", 2, Y),
        ("Continue? [y/N]\n", "confirm", 2, Y),
        ("Allow it? Use 't' to trust this tool. [y/n/t]:\n\n> ", "confirm", 2, Y),
        ("rm: remove regular empty file 'a.txt'? ", "confirm", 2, Y),
        ("cp: overwrite 'b.txt'? ", "confirm", 2, Y),
        ("Are you sure? (yes/no) ", "confirm", 2, YES),
        ("Continue? (yes/no) [no]: ", "confirm", 2, YES),
        ("Is this OK? (yes) ", "confirm", 2, YES),
        ("Press Enter to go on...", "confirm", 2, ENTER),
        ("Done. Press any key to continue", "confirm", 2, ENTER),
        ("Press [Enter] to continue or Ctrl-C to quit.\n", "confirm", 2, ENTER),
        ("Shall I carry on? ", "confirm", 1, None),
        ("Shall I carry on?\n", "confirm", 1, None),
        ("1) red\n2) green\nWhich one? ", "confirm", 1, None),
        ("Create the directory? ", "confirm", 1, None),
        ("Continue? (y/n)\n> ", "confirm", 2, Y),
        ("Continue? [y/N]\n> ", "other", 2, Y),
        ("Update the snapshots? [y/N] ", "confirm", 2, Y),
        ("Continue, or type q to quit. OK? [y/N] ", "confirm", 2, Y),
        ("Do you trust this folder? [y/N] ", "trust", 2, Y),
        ("A new version is available. Install it? [Y/n] ", "other", 2, Y),
        ("Update now? [Y/n]\n", "other", 2, Y),
        ("Update? ", "other", 1, None),
        ("Log in with GitHub? [Y/n] ", "other", 2, Y),
        ("Start your free trial? [Y/n] ", "other", 2, Y),
        ("Do you accept the license terms? [yes/no] ", "other", 2, YES),
        ("Always allow this command? [y/N] ", "other", 2, Y),
        ("Skip all permission checks? [y/N] ", "other", 2, Y),
        ("Quit without saving? [y/N] ", "other", 2, Y),
        ("It failed. Do you want to abort? [y/N] ", "other", 2, Y),
        ("Press ENTER to open in the browser...", "other", 2, ENTER),
        ("Press Enter to stop the server", "other", 2, ENTER),
        ("Continue connecting (yes/no/[fingerprint])? ", "other", 2, YES),
        ("package name: (shop) ", "question", 2, None),
        ("Enter file in which to save the key (/home/dev/.ssh/id_ed25519): ", "question", 2, None),
        ("Country Name (2 letter code) [AU]:", "question", 2, None),
        ("Choose [1-3]: ", "question", 2, None),
        ("(1/2) Stage this hunk [y,n,q,a,d,j,J,g,/,e,?]? ", "question", 2, None),
        ("replace a.txt? [y]es, [n]o, [A]ll, [N]one, [r]ename: ", "confirm", 2, Y),
        ("description: ", "question", 1, None),
        ("What is your name? ", "question", 1, None),
        ("Project name? ", "question", 1, None),
        ("? Your project ", "question", 1, None),
        ("Output directory? ", "question", 1, None),
        ("What is your name?\n", "question", 1, None),
        ("Card number? ", "question", 1, None),
        ("Your favourite fruit? ", "question", 1, None),
        ("Done. Anything else I can do? ", "question", 1, None),
        ("1) red\n2) green\nchoice> ", "question", 1, None),
        ("Enter a value:", "question", 1, None),
        ("1) red\n2) green\n#? ", "question", 1, None),
        ("Password: ", "secret", 2, None),
        ("[sudo] password for dev: ", "secret", 2, None),
        ("Enter passphrase (empty for no passphrase): ", "secret", 2, None),
        ("Enter same passphrase again: ", "secret", 2, None),
        ("dev@box's password: ", "secret", 2, None),
        ("? Your password ", "secret", 2, None),
        ("Paste your API key: ", "secret", 2, None),
        ("Save the password? [y/N] ", "confirm", 2, Y),
    ],
)
def test_a_question_on_a_line(line, kind, score, approve):
    dialog = read("Working on it.\n" + line).dialog
    assert (dialog.kind, dialog.text_score, dialog.approve) == (kind, score, approve)
    assert dialog.on_a_line and dialog.obstacle is None


def test_on_the_alternate_screen_the_line_may_be_a_file_so_it_gets_no_key():
    dialog = read(ALTERNATE_SCREEN + "notes\nContinue? [y/N] ").dialog
    assert (dialog.kind, dialog.approve) == ("other", None)


def test_a_variation_selector_loses_no_text():
    assert read("⚠️ Allow? (y/n)").dialog.text == "⚠️ Allow? (y/n)"


def test_a_wrapped_question_is_the_same_question():
    line = "The cache is out of date and has to be built again. Build it now? [y/N] "
    wide, narrow = read(line, cols=120).dialog, read(line, cols=23).dialog
    assert (narrow.identity, narrow.question, narrow.at_cursor) == (
        wide.identity,
        line.strip(),
        True,
    )


@pytest.mark.parametrize(
    ("asked", "typed"),
    [
        ("Go on? [y/N] ", "n"),
        ("Go on? ", "ye"),
        ("name: (shop) ", "tea"),
        ("Go on? [y/N] ", "no, wait"),
    ],
)
def test_a_half_typed_reply_is_an_obstacle_to_the_same_question(asked, typed):
    before, after = read(asked).dialog, read(asked + typed).dialog
    assert after.identity == before.identity
    assert after.obstacle == "a reply is half typed"


def test_the_same_question_further_down_has_moved_on():
    first, second = read("Go on? [y/N] ").dialog, read("Go on? [y/N] y\nGo on? [y/N] ").dialog
    assert first.identity == second.identity
    assert first.progress != second.progress


def test_the_text_holds_the_warning_above_and_stops_at_the_command():
    dialog = read("old output\ndev@box:~$ tidy\nThis erases 3 files.\n\nGo on? [y/N] ").dialog
    assert dialog.text == "This erases 3 files.\n\nGo on? [y/N]"


@pytest.mark.parametrize(
    "screen",
    [
        "This erases it:\n$ tidy\nAllow? (y/n) ",
        "> It erases it\nRun it? [y/N] ",
        "==> This erases it\nContinue? [y/N] ",
        "# This erases it\nContinue? [y/N] ",
        "This erases:\n" + "a file\n" * 30 + "Continue? [y/N] ",
        "WARNING! It erases these.\n" + "a file\n" * 30 + "Continue? [y/N] ",
        "It erases it. OK? [y/N] y\nAre you really sure? [y/N] ",
    ],
)
def test_no_warning_is_left_out_of_the_text(screen):
    assert "erases" in read(screen).dialog.text


def test_an_answered_question_and_old_output_are_left_out_of_the_text():
    assert read("Erase it? [y/N] n\nContinue? [y/N] ").dialog.text == "Continue? [y/N]"
    assert "Erased" not in read("Erased it\n" + "ok\n" * 10 + "Continue? [y/N] ").dialog.text


@pytest.mark.parametrize(
    "screen",
    [
        "❯ a draft\n  of three\n  lines",
        "> Task :build\n  one\n  two\n",
        HIDE_CURSOR + "› Ask anything\n  model · shop",
        "Continue? [y/N] y\n",
        "Continue? [y/N] y\nCopying the files\n",
        "Continue? [y/N]\n$ ",
        "Run it with -f to skip the [y/N] question and go on at once.\n",
        "usage: tool [y/N]\n\n\n",
        "Results:\n",
        "Downloading: 45%",
        "Token count: 45",
        "1. Yes, migrate now\n2. No, later\n",
        "● one.service\n  Loaded: loaded\n  Active: active\n",
        "> shop@1.0.0 test\n> jest\n",
        "Why?\n> quoted mail\n  and its second row\n",
        "Pick:\n❯ 1. Yes\n  2. No\n$ ",
        "Pick:\n❯ 1. Yes\n  2. No\nok\nstep one\nstep two\nstep three\n",
        "Tasks\n[x] Build\n[ ] Test\n",
        "Steps\n ● Build\n ● Test\n",
        "Notes\n (*) Optional\n (*) Slow\n",
        "Is it cached?\nyes\nno\n",
        "Run it?\n -> Yes\n    No\nRunning\n",
        "<status>\n<ok>\n",
        "NAME   READY   PUBLIC\nshop   yes     no\n",
        "$ read -p 'Continue? [y/N] ",
        ">>> input('Password: ",
        ALTERNATE_SCREEN + 'Pick:\n❯ 1. Yes\n  2. No\n~\n~\n"menu.txt" 3L, 24B',
        ALTERNATE_SCREEN + "Pick:\n❯ 1. Yes\n  2. No\n(END)",
        ALTERNATE_SCREEN + "Pick:\n❯ 1. Yes\n  2. No\n:",
    ],
)
def test_no_question(screen):
    assert read(screen).dialog is None


@pytest.mark.parametrize(
    ("line", "draft", "own"),
    [
        ("$ ", "", False),
        ("# ", "", False),
        ("> ", "", False),
        ("bash-5.2$ ", "", False),
        ("(venv) dev@box:~/shop$ ls -l", "ls -l", False),
        ("[dev@box shop]$ ", "", False),
        ("dev@mac shop % ", "", False),
        ("~/shop $ ", "", False),
        (">>> ", "", False),
        (">>> ok?", "ok?", False),
        ("sqlite> ", "", False),
        ("╰─> ", "", True),
        ("claude> ", "", True),
        ("codex> fix it", "fix it", True),
        ("gemini> ", "", True),
    ],
)
def test_a_prompt_at_the_cursor_is_an_input_box(line, draft, own):
    reading = read("Error: an old one\nDone\n" + line)
    assert (reading.state, reading.input_box) == ("waiting", InputBox(draft, own))
    assert read("API Error: 500\n" + line).state == ("error" if own else "waiting")


@pytest.mark.parametrize(
    ("tail", "state"),
    [
        ("⠙ Working on it", "thinking"),
        ("● Thinking\n", "thinking"),
        ("Loading...", "thinking"),
        ("◉ Pondering (Esc to cancel)", "thinking"),
        ("⏺ Bash(npm test)\n", "tool_executing"),
        ("● Read cart.py\n", "tool_executing"),
        ("Compacting context...", "compacting"),
        ("Context compaction in progress\n", "compacting"),
        ("auto-compact triggered\n", "compacting"),
        ("Summarizing the conversation\n", "compacting"),
        ("Error: rate limit exceeded\n", "error"),
        ("Rate limit reached. Retrying in 3s...", "error"),
        ("HTTP 429 Too Many Requests\n", "error"),
        ("API Error: 500\n", "error"),
        ("ValueError: no such item\n", "error"),
        ("Exception in thread main\n    at Shop.main\n", "error"),
        ("panic: index out of range\n", "error"),
        ("panic: bad index\n\ngoroutine 1 [running]:\nmain.main()\n\tx.go:8 +0x1d\n", "error"),
        ("Program received signal SIGSEGV\n", "error"),
        ("fatal: not a git repository\n", "error"),
        ("connect: Connection refused\n", "error"),
        ("Connection timeout\n", "error"),
        ("The exception is on line 1429, under the rate limit.\n", None),
        ("An API error is not fatal here.\n", None),
        ("429 tests passed\n", None),
        ("Error: once\nIt worked the second time.\n", None),
        ("⠙ Working\none\ntwo\nthree\nfour\n", None),
        ("● Read the notes before you start\n", None),
    ],
)
def test_the_live_end_of_the_output(tail, state):
    reading = read("Started\n" + tail)
    assert reading.state == state
    assert (reading.confidence < 0.5) is (state is None)


def test_a_tool_is_named_and_an_error_is_quoted():
    assert read("⏺ Grep(total)\n").tool == "Grep"
    assert read("fatal: not a git repository\n").error == "fatal: not a git repository"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("⠙ Working (3s)", "⠹ Working (14s)"),
        ("Working (1s, 7 tokens)", "Working (11s, 1.2k tokens)"),
        ("Loading.", "Loading..."),
        ("Wait |", "Wait /"),
    ],
)
def test_spinners_and_timers_are_not_content(one, other):
    assert read(one).content == read(other).content


UNKNOWN_MENUS = {
    "numbered": ("Pick a plan\n\n❯ 1. Free\n  2. Team\n", ["Free", "Team"]),
    "framed": (
        "╭──────────────────────╮\n│ Run this?            │\n│ ❯ 1. Yes             │\n"
        "│   2. No (Esc)        │\n╰──────────────────────╯",
        ["Yes", "No (Esc)"],
    ),
    "shortcuts": (
        " ┌────────────────────────┐\n │ Run this command?      │\n │  → Run (y) (enter)     │\n"
        " │    Skip (esc or n)     │\n └────────────────────────┘",
        ["Run (y) (enter)", "Skip (esc or n)"],
    ),
    "arrows": ("? Pick a framework (Use arrow keys)\n❯ Flask\n  Django", ["Flask", "Django"]),
    "radio": ("◆  Allow the tool\n│  ○ Always\n│  ● Once\n└", ["Always", "Once"]),
    "one row of radio": ("◆  Go on?\n│  ● Yes / ○ No\n└", ["Yes", "No"]),
    "hinted": (
        "Sessions\n\n> Monday\n  Tuesday\n\n↑/↓ navigate • enter select",
        ["Monday", "Tuesday"],
    ),
    "buttons": (
        "┃ Permission needed\n┃\n┃  Allow once   Allow always   Reject",
        ["Allow once", "Allow always", "Reject"],
    ),
    "another marker": ("? What now?\n » Order\n   Reserve", ["Order", "Reserve"]),
    "four arrows": ("Choose:\n> Fig\n  Pear\n\n←↓↑→ navigate • enter submit", ["Fig", "Pear"]),
    "round buttons": ("Pick a theme\n (*) Dark\n ( ) Light", ["Dark", "Light"]),
    "numbered round buttons": ("│ Run it?   │\n│ 1 (●) Yes │\n│ 2 (○) No  │", ["Yes", "No"]),
    "check boxes": ("Features\n> [x] Types\n  [ ] Lint", ["Types", "Lint"]),
    "a pointer at a circle": ("Features\n❯◯ Types\n ◉ Lint", ["Types", "Lint"]),
    "selected by colour": ("Run it?\n \x1b[7m Yes \x1b[m\n  No", ["Yes", "No"]),
    "a typed arrow": ("Run it?\n\n -> Run once\n    Skip", ["Run once", "Skip"]),
    "letters": ("Run it?\n [y] Yes\n [a] Always\n [n] No", ["Yes", "Always", "No"]),
    "one button": ("│ A new kernel │\n│     <Ok>     │\n└──────────────┘", ["Ok"]),
    "wide buttons": ("│ Enter a name          │\n│  <  OK  >  <Cancel>   │", ["OK", "Cancel"]),
    "no question": ("Theme\n\n❯ Dark\n  Light\n  Blue\n", ["Dark", "Light", "Blue"]),
    "no title": ("  Dark\n> Light", ["Dark", "Light"]),
    "no options": ("Welcome\n\nEnter to confirm · Esc to go back", []),
}


@pytest.mark.parametrize("name", UNKNOWN_MENUS)
def test_a_menu_that_no_profile_knows_is_reported(name):
    screen, labels = UNKNOWN_MENUS[name]
    dialog = read(HIDE_CURSOR + screen).dialog
    assert (dialog.kind, [choice.label for choice in dialog.choices]) == ("other", labels)


@pytest.mark.parametrize("name", UNKNOWN_MENUS)
def test_a_menu_above_an_input_box_is_only_text(name):
    box = "\n\n" + "─" * 40 + "\n> \n" + "─" * 40
    assert read(HIDE_CURSOR + UNKNOWN_MENUS[name][0] + box).dialog is None


def test_an_option_of_an_unknown_menu_is_reached_with_arrows():
    menu = "Pick\n  1. One\n❯ 2. Two\n  3. Three\n  4. Four"
    keys = [choice.keys for choice in read(menu).dialog.choices]
    assert keys == [("\x1b[A", "\r"), ("\r",), ("\x1b[B", "\r"), ("\x1b[B", "\x1b[B", "\r")]
    assert read("\x1b[?1h" + menu).dialog.choices[0].keys == ("\x1bOA", "\r")


def test_arrows_are_not_counted_where_an_option_may_have_wrapped():
    menu = "Use it?\n  Use this and all future servers in\n  this project\n❯ No"
    assert {choice.keys for choice in read(menu, cols=36).dialog.choices} == {None}
