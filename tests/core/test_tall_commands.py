"""A command that is taller than the screen is read through a taller repaint, or held."""

import pytest

from tests.core import chrome
from tests.core.rig import Rig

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
    assert rig.wait(60_000).keys == ["1"]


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
