"""`unstuck top`, in a real PTY and through the real shared server."""

from tests.cli.scenes import FAILURE, dialog
from tests.cli.test_undo_commands import WORKER
from tests.support.repositories import repository

DOWN = "\x1b[B"


def selected(window):
    return next((row.split()[1] for row in window.rows if row.startswith("┏")), None)


def select(window, name):
    """Selecting a card by key skips the delay that protects a new prompt."""
    window.until_shown(name)
    for _ in range(1 + (selected(window) == name)):
        before = selected(window)
        window.type(DOWN)
        window.until(lambda before=before: selected(window) != before, "the next card")
    assert selected(window) == name


def test_keys_answer_the_selected_card_and_attach_to_it(sandbox, observer, puppet):
    front, back = puppet("front", dialog("npm test")), puppet("back", dialog("rm -rf src"))
    for each in (front, back):
        each.spawn(observer).until_prompt()
    window = sandbox.window("top")
    window.until_shown("2 agents · 2 need you")
    select(window, "back")
    window.type("a")
    window.until_shown("Press a again to approve. Held:")
    window.type("d")
    back.until_keys(b"\x1b")
    select(window, "front")
    window.type("\x1b[200~aax\x1b[201~a")
    front.until_keys(b"1")
    window.type("\r")
    window.until_shown("Do you want to proceed?")
    window.type("z\x1dd")
    front.until_keys(b"1z")
    window.until(lambda: selected(window) == "front", "the cards again")
    window.type("q")
    assert window.exit_code() == 0
    assert window.settings == window.settings_at_first


def test_a_command_that_does_not_fit_takes_a_second_press(sandbox, observer, puppet):
    tall = puppet("tall", dialog("\n".join(f"echo {number}" for number in range(20))))
    tall.spawn(observer).until_prompt()
    puppet("other").spawn(observer)
    window = sandbox.window("top", rows=14)
    window.until_shown("more lines")
    window.type(DOWN * 2 + "a")
    window.until_shown("Part of it is not shown")
    window.type("a")
    tall.until_keys(b"1")


def test_a_key_held_down_kills_nothing(sandbox, observer, puppet):
    front = puppet(rows=dialog("npm test"))
    front.spawn(observer).until_prompt()
    window = sandbox.window("top")
    window.until_shown("x kill")
    window.type("x" * 30 + "d")
    front.until_keys(b"\x1b")
    assert [agent["exitCode"] for agent in observer.call("agent/list")["agents"]] == [None]


def test_keys_that_attach_and_detach_answer_nothing_when_held_down(sandbox, observer, puppet):
    front = puppet(rows=dialog("rm -rf src"))
    front.spawn(observer).until_prompt()
    window = sandbox.window("top")
    window.until_shown("d deny")
    window.type("\r" * 9 + "z")
    front.until_keys(b"z")
    window.type("\x1d" + "d" * 9 + "q")
    assert window.exit_code() == 0
    assert observer.call("agent/list")["agents"][0]["approval"]["phase"] == "held"
    assert front.keys == b"z"


def test_keys_change_the_mode_and_cancel_the_countdown(sandbox, observer, puppet):
    front = puppet(rows=dialog("npm test"))
    agent = front.spawn(observer, config={"countdownMs": 60_000})
    agent.until_prompt()
    window = sandbox.window("top")
    window.until_shown("m mode")
    window.type("m")
    window.until_shown("c cancel")
    # It was held in `manual` too, and this client may hear of the change after `top`.
    agent.until_prompt(phase="countdown")
    window.type("c")
    now = agent.until(lambda now: now["approval"]["phase"] == "held")
    assert (now["approval"]["mode"], front.keys) == ("auto", b"")


def test_allowing_here_takes_a_second_press(sandbox, observer, puppet):
    back = puppet("back", dialog("rm -rf src"))
    back.spawn(observer).until_prompt()
    puppet("other").spawn(observer)
    window = sandbox.window("top")
    window.until_shown("A allow here")
    select(window, "back")
    window.type("A")
    window.until_shown("Press A again to allow here")
    assert observer.call("learned/list")["entries"] == []
    window.type("A")
    back.until_keys(b"1")
    assert [entry["text"] for entry in observer.call("learned/list")["entries"]] == ["rm -rf src"]


def test_the_recommendation_has_a_key(sandbox, observer, puppet):
    front = puppet(rows=FAILURE)
    front.spawn(observer)
    window = sandbox.window("top")
    window.until_shown("r remind now")
    assert "529 Overloaded" in window.text
    window.type("r")
    front.until_keys(b"Please continue where you left off.")


def test_cards_come_and_go_and_a_name_is_only_text(sandbox, observer):
    window = sandbox.window("top")
    window.until_shown("No agents yet")
    observer.spawn("cat", name="\x1b]0;owned\x07")
    window.until_shown(r"\x1b]0;owned\x07")
    assert window.terminal.view().title == ""
    window.type("p")
    window.until_shown("automation is paused")
    window.type("x")
    window.until_shown("Press x again to kill")
    window.type("x")
    window.until_shown("x remove")
    window.type("x")
    window.until_shown("No agents yet")


def test_a_task_is_sent_read_undone_and_discarded_in_a_small_window(own_sandbox):
    own_sandbox.configure("hysteresisMs = 50\n")
    shop = repository(own_sandbox.project, {"a.txt": "one\n"})
    tree = shop.with_name(f"{shop.name}.worktrees") / "night"
    own_sandbox.run("run", "--detach", "--mode", "auto", "--worktree", "night", *WORKER)
    window = own_sandbox.window("top", cols=60, rows=13)
    window.until_shown("ready")
    for keys, shown in (
        ("?", "land its work"),
        ("qwsh echo two >> a.txt\r", "task     1: sh echo two"),
        ("", "1 file, +1 -0"),
        ("f", "+two"),
        ("qu", "y undo"),
        ("y", "Done. Took back"),
        ("qX", "y discard"),
    ):
        window.type(keys)
        window.until_shown(shown)
    assert (tree / "a.txt").read_text() == "one\n"
    window.type("y")
    window.until_shown("--undo")
    window.until(lambda: not tree.exists(), "the worktree to go")


def test_a_queued_task_keeps_its_line_breaks(sandbox, observer, puppet):
    agent = puppet(rows=dialog("npm test")).spawn(observer)
    agent.until_prompt()
    window = sandbox.window("top")
    window.until_shown("n queue")
    window.type("n\x1b[200~One\r\tTwo\x1b[201~\nThree\r")
    window.until_shown("1 task queued")
    assert sandbox.json("queue", "front")["tasks"][0]["text"] == "One\n\tTwo\nThree"


def test_a_narrow_ls_keeps_its_note(sandbox, observer, puppet):
    puppet("a-name-that-is-far-too-long", dialog("npm test")).spawn(observer).until_prompt()
    window = sandbox.window("ls", cols=60)
    assert window.exit_code() == 0
    assert "NOTE" in window.rows[0]
    assert "needs an answer asks [command] npm test" in " ".join(window.text.split())


def test_without_a_terminal_it_points_to_ls(sandbox):
    done = sandbox.run("top")
    assert done.returncode == 2
    assert "unstuck ls" in done.stderr
