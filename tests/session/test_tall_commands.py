"""A command that is taller than the screen is read through a taller repaint, or held."""

import pytest

from tests.session import chrome
from tests.session.rig import Rig
from tests.session.stage import Stage

SAFE = "\n".join(f"echo {number}" for number in range(70))


def repainted(shown_whole, shown_after=SAFE):
    rig = Rig().show(chrome.cut_command(SAFE), then=700)
    assert rig.pty.sizes == [(80, 1000)]
    assert rig.session.output(chrome.command(shown_whole)) == ""
    rig.wait(400)
    return rig.show(chrome.cut_command(shown_after), then=400)


def test_a_safe_one_is_approved_once_and_never_retried():
    rig = repainted(SAFE)
    assert (rig.now.prompt.id, rig.now.prompt.subject, rig.now.prompt.truncated) == (
        "p1",
        SAFE,
        False,
    )
    assert (rig.pty.sizes[-1], rig.client_repaints) == ((80, 24), 1)
    assert rig.wait(2000).pty.sizes[-1] == (80, 1000)
    assert rig.show(chrome.command(SAFE), then=4000).keys == ["1"]
    rig.show(chrome.cut_command(SAFE), then=700).show(chrome.command(SAFE), then=400)
    assert rig.show(chrome.cut_command(SAFE), then=60_000).pty.sizes[-1] == (80, 24)
    assert (rig.keys, rig.now.prompt.hold) == (["1"], "The key was sent, and it still asks")


@pytest.mark.parametrize("rows", [13, 24])
@pytest.mark.parametrize("lines", range(1, 30))
def test_a_command_of_any_height_gets_one_id_and_one_key(lines, rows):
    command = "\n".join(f"echo {number}" for number in range(lines))
    stage = Stage().resize(rows).wait(2000).asks(command).wait(10_000)
    assert stage.answers == [(command, True)]
    assert [(each.prompt_id, each.subject) for each in stage.actions] == [("p1", command)]
    assert stage.rows == rows


def test_a_hidden_part_that_turns_dangerous_in_the_countdown_is_held():
    stage = Stage().asks(f"echo top\n{SAFE}").wait(2500)
    assert stage.phase == "countdown"
    stage.asks(f"rm -rf src\n{SAFE}").wait(60_000)
    assert (stage.keys, stage.now.prompt.subject) == ([], f"rm -rf src\n{SAFE}")
    assert (stage.now.prompt.id, stage.now.prompt.guarded, stage.rows) == ("p2", True, 24)


def test_a_hidden_part_that_changes_is_logged_as_it_was_approved():
    stage = Stage().asks(f"echo old\n{SAFE}").wait(2500).asks(f"echo new\n{SAFE}").wait(10_000)
    assert [each.subject for each in stage.actions] == [f"echo new\n{SAFE}"]


@pytest.mark.parametrize(("top", "code", "keys"), [("top", None, ["1"]), ("other", 1002, [])])
def test_a_persons_approval_reaches_only_the_text_that_they_were_shown(top, code, keys):
    stage = Stage("manual").asks(f"echo top\n{SAFE}").wait(2500).asks(f"echo {top}\n{SAFE}")
    assert (stage.ask("approve", "p1", None, then=5000).code, stage.keys) == (code, keys)


def test_it_is_held_when_it_is_not_drawn_whole_a_second_time():
    rig = repainted(SAFE).wait(60_000)
    assert (rig.keys, rig.now.attention, rig.now.prompt.truncated) == ([], "prompt", True)


def test_a_cancel_while_it_is_read_again_wins():
    stage = Stage().asks(SAFE).wait(2500)
    assert any(stage.wait(50).rows == 1000 for _ in range(40))
    stage.session.cancel_countdown("p1")
    assert (stage.wait(60_000).keys, stage.rows, stage.now.prompt.id) == ([], 24, "p1")


def test_a_danger_in_its_hidden_part_is_held():
    rig = repainted(f"rm -rf src\n{SAFE}").wait(60_000)
    assert rig.keys == []
    assert "src" in rig.now.prompt.hold


@pytest.mark.parametrize(
    ("whole", "after"),
    [(SAFE.replace("echo 68", "echo other"), SAFE), (SAFE, f"{SAFE}\necho more")],
)
def test_a_whole_text_that_disagrees_with_the_screen_is_not_believed(whole, after):
    rig = repainted(whole, after).wait(60_000)
    assert (rig.keys, rig.now.prompt.truncated) == ([], True)


def test_it_is_held_when_the_program_does_not_repaint():
    rig = Rig().show(chrome.cut_command(SAFE), then=60_000)
    assert (rig.keys, rig.phase, rig.now.prompt.id) == ([], "held", "p1")
    assert rig.pty.sizes == [(80, 1000), (80, 24)]


def test_a_clients_resize_meanwhile_is_kept():
    rig = Rig().show(chrome.cut_command(SAFE), then=700)
    rig.session.resize(80, 30)
    assert rig.wait(10_000).pty.sizes == [(80, 1000), (80, 30)]
