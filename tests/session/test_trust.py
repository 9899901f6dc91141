"""A folder's trust dialog gets one answer, however long the CLI leaves it up."""

import pytest
from attrs import evolve

from tests.session.chrome import COLS, drawn
from tests.session.rig import Rig
from unstuck.session.following import Folder
from unstuck.shapes import Mode

QUESTION = "Do you trust the files in this folder?"
OPTIONS = ("● 1. Trust folder (shop)", "  2. Trust parent folder (srv)", "  3. Don't trust")
RESTARTING = drawn(" Gemini CLI is restarting to apply the trust changes...")


def dialog(*, whole=True):
    rows = [f" │ {row:<{COLS - 5}}│" for row in (QUESTION, "", "It runs code.", "", *OPTIONS, "")]
    edge = "─" * (COLS - 4)
    return drawn(*([f" ╭{edge}╮", *rows] if whole else rows[2:]), f" ╰{edge}╯")


def trusting(mode="unattended"):
    return Rig(mode, cli="gemini", trust_folders=True).show(dialog(), then=1000)


def test_it_gets_no_retry_and_no_key_under_a_new_id():
    rig = trusting().wait(30_000)
    assert (rig.keys, rig.now.attention) == (["1"], "prompt")
    rig.show(RESTARTING, then=1000).show(dialog(), then=30_000)
    assert (rig.keys, rig.now.prompt.id, rig.now.attention) == (["1"], "p2", "prompt")
    assert "answered already" in rig.now.prompt.hold


def test_a_change_of_mode_brings_no_second_key():
    rig = trusting().wait(30_000)
    for mode in (Mode.MANUAL, Mode.UNATTENDED):
        rig.session.set_mode(mode, None)
    assert rig.wait(30_000).keys == ["1"]


def test_no_automatic_key_follows_a_persons_answer():
    rig = trusting().type("1").show(RESTARTING, then=1000).show(dialog(), then=600_000)
    assert rig.keys == []


@pytest.mark.parametrize("asker", ["a new run", "another folder"])
def test_a_new_question_is_answered(asker):
    rig = trusting()
    rig.wait_for_key()
    session, context = rig.show(RESTARTING, then=1000).session, rig.session.context
    if asker == "a new run":
        session.restarted(2, resumed=False)
    else:
        place = evolve(context.place, cwd="/srv/blog", project="/srv/blog")
        session.following.switch(None, Folder(place.cwd, place, context.identity.project))
    assert rig.show(dialog(), then=30_000).keys == ["1", "1"]


def test_it_is_known_by_its_options_on_a_short_screen():
    prompt = Rig("manual", cli="gemini").show(dialog(whole=False), then=1000).now.prompt
    assert (prompt.kind, prompt.question, prompt.can_approve) == ("trust", QUESTION, True)
