"""Codex discards what is typed just after it draws a dialog, and may exit over an Esc."""

import pytest

from tests.session.rig import Rig

TRUST = (
    "  Trust this folder?\n\n› 1. Trust and continue\n  2. Back\n\n  enter continue · esc back",
    "\x1b]7501;state=blocked:app=codex:kind=permission:id=startup/trust\x1b\\",
)
HOOK_REVIEW = (
    "  Hooks need review\n  1 hook is new or changed.\n\n› 1. Review hooks\n"
    "  2. Trust all and continue\n  3. Continue without trusting\n\n  enter confirm · esc skip",
    "\x1b]7501;state=blocked:app=codex:kind=permission:id=startup/hooks\x1b\\",
)
FIRST_APPROVAL = (
    "\x1b]7501;state=blocked:app=codex:kind=permission\x1b\\"
    "  Would you like to run the following command?\n\n  $ touch x\n\n› 1. Yes, proceed (y)\n"
    "  2. No (esc)\n\n  Press enter to confirm or esc to cancel"
)


def answered_at_once(screen, verb):
    rig = Rig("manual", cli="codex").wait(2000).show(f"\x1b[?1049h\x1b[?25l{screen}", then=50)
    rig.ask(verb, rig.now.prompt.id, *[None] * (verb == "approve"), then=0)
    return rig


@pytest.mark.parametrize(
    ("dialog", "verb", "key"),
    [(TRUST, "approve", "\r"), (TRUST, "deny", "\x1b"), (HOOK_REVIEW, "deny", "\x1b")],
)
def test_an_answer_waits_until_a_dialog_of_the_start_is_reported(dialog, verb, key):
    screen, report = dialog
    rig = answered_at_once(screen, verb).wait(2000)
    assert rig.keys == []
    assert rig.show(report, then=200).keys == [key]


def test_a_version_that_reports_nothing_is_answered_all_the_same():
    assert answered_at_once(TRUST[0], "deny").wait_for_key(most=4000) == "\x1b"


def test_the_report_of_an_approval_comes_too_early_to_count():
    rig = answered_at_once(FIRST_APPROVAL, "approve").wait(300)
    assert rig.keys == []
    assert rig.wait_for_key(most=300) == "y"
