"""A verdict that needs a look at the disk waits for it, and is reached again before the key."""

import pytest
from attrs import evolve

from tests.session import calls, chrome
from tests.session.rig import Rig
from tests.session.test_held_calls import Hook, call, working
from unstuck.core.hooks import HookKind
from unstuck.core.looks import Looks
from unstuck.errors import Code, UnstuckError
from unstuck.shapes import Phase

LATE = UnstuckError(Code.TIMED_OUT, "It took more than 5 s")


class PlayedLooks(Looks):
    def __init__(self, rig):
        self.rig, self.waiting = rig, []
        rig.session.context.looks = self

    def start(self, check, done):
        self.waiting.append(done)
        return True

    def end(self, result):
        self.waiting.pop(0)(result)
        self.rig.session.advance()


@pytest.mark.parametrize(
    ("found", "told"), [(None, "nothing"), ("Lost.", "waits"), (LATE, "waits")]
)
def test_a_hook_waits_for_the_look(found, told):
    looks = PlayedLooks(rig := working())
    hook = call(rig)
    assert (hook.told, rig.now.prompt) == ("waits", None)
    looks.end(found)
    assert (hook.told, bool(rig.now.prompt)) == (told, told == "waits")


def test_a_call_that_touches_nothing_waits_for_no_look():
    looks = PlayedLooks(rig := working())
    assert (call(rig, calls.command("npm test")).told, looks.waiting) == ("nothing", [])


def test_a_call_whose_hook_went_during_the_look_is_not_held():
    looks = PlayedLooks(rig := working())
    Hook(rig, HookKind.HOOK_LOST, number=call(rig).event.number)
    looks.end("Lost.")
    assert rig.now.prompt is None


@pytest.mark.parametrize(("found", "keys"), [(None, ["1"]), ("Lost.", []), (LATE, [])])
def test_a_dialog_gets_its_key_only_after_a_second_look(found, keys):
    looks = PlayedLooks(rig := Rig())
    rig.show(chrome.command("rm -rf scratch"), then=4000)
    assert (rig.phase, rig.now.prompt.guarded, rig.keys) == (Phase.PROMPT_DETECTED, False, [])
    looks.end(None)
    rig.wait(10_000)
    assert (rig.phase, rig.keys) == (Phase.COUNTDOWN, [])
    looks.end(found)
    assert (rig.keys, rig.phase is Phase.HELD) == (keys, not keys)


def test_a_hold_stays_on_show_while_it_is_looked_at_again():
    looks = PlayedLooks(rig := Rig())
    rig.show(chrome.command("rm -rf scratch"), then=500)
    looks.end("Lost.")
    rig.session.set_settings(evolve(rig.session.context.settings, countdown_ms=900))
    assert looks.waiting and (rig.now.prompt.hold, rig.now.prompt.guarded) == ("Lost.", True)


def test_a_refused_command_that_comes_again_is_not_held_before_the_guard_has_judged_it():
    looks = PlayedLooks(rig := Rig())
    rig.show(chrome.command("rm -rf scratch"), then=500)
    looks.end("Lost.")
    rig.session.deny(None, lambda _: None)
    rig.show(chrome.thinking(), then=500)
    rig.show(chrome.command("rm -rf scratch"), then=500)
    assert rig.phase is Phase.PROMPT_DETECTED
    looks.end("Lost.")
    assert (rig.phase, rig.now.prompt.guarded) == (Phase.HELD, True)
