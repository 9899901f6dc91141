"""A handover and the fallback on a fake clock. The rig plays the host's part."""

import pytest
from attrs import evolve

from tests.detect.pictures import PROFILES
from tests.session import chrome
from tests.session.rig import Rig
from tests.session.test_limits import LIMIT, WILL_CONTINUE
from tests.session.test_queue import DONE, take, texts
from tests.session.test_recovery import HOUR, MINUTE
from tests.session.test_takeover import taken_over
from unstuck.core.handover import Contender
from unstuck.errors import Code, UnstuckError
from unstuck.profiles.invocations import parse_invocation
from unstuck.session.following import Folder

SECOND = Contender(("second",), "second", "Second")
TASK = "Another agent began this task, and did not finish it. Carry on with it:\n\nAdd tax"
GO_ON = "Please continue where you left off."
OWN_WAIT = (
    "⚠ Usage limit reached · limit resets 2am\n    Continuing automatically at 2am · esc to cancel"
)


class Relay(Rig):
    """Both CLIs draw as Claude Code does."""

    fallback = SECOND

    def find_cli(self, wanted):
        if self.fallback is None:
            raise UnstuckError(Code.COULD_NOT_START, "not found on PATH")
        return self.fallback

    def switch(self):
        session, context = self.session, self.session.context
        to, profile, identity = session.handover.passage.to, context.profile, context.identity
        session.left(Contender((profile.name,), profile.name, profile.title, "its-conversation"))
        folder = Folder(identity.cwd, context.place, identity.project)
        session.following.switch(evolve(profile, name=to.cli_type, title=to.title), folder)
        identity.foreground_notice = None
        session.restarted(identity.pid + 1, resumed=bool(to.conversation))
        return self

    def until_restart(self, number):
        while self.restarts < number:
            self.run_until(self.session.clock.deadline)
        return self

    @property
    def cli(self):
        return self.now.cli_type


def at_work(mode="manual", **settings):
    rig = Relay(mode, **settings).show(chrome.box(draft="Add tax")).type("\r")
    return rig.show(chrome.thinking(), then=3000)


def limited(at, mode="unattended", **settings):
    return at_work(mode, fallback=("second",), **settings).show(limit_until(at), then=3000)


def limit_until(at):
    return chrome.box("❯ Add tax", f"  ⎿  You've hit your limit · resets {at} (UTC)", "")


def on_the_fallback(first_resets_at):
    rig = limited(first_resets_at).wait(10_000).switch()
    return take(rig.show(chrome.box()), TASK)


@pytest.mark.parametrize("screen", [chrome.thinking(), chrome.command(), chrome.box(*LIMIT)])
def test_an_unfinished_task_stays_one_task_with_its_own_check(screen):
    rig = Relay("manual", verify="make test").show(chrome.box())
    rig.session.enqueue("Add tax", "make tax")
    rig.session.enqueue("Add tips")
    take(rig, "Add tax").show(screen, then=3000)
    request = rig.ask("hand_over", SECOND)
    take(rig.switch().show(chrome.box()), TASK)
    assert request.code is None and texts(rig) == ["Add tips"]

    rig.show(DONE, then=5000).checks.end(0, "")
    take(rig, "Add tips")
    assert (rig.checks.lines, [it.task for it in rig.session.turns]) == (["make tax"], [1, 1, 2])


def test_a_turn_that_has_just_ended_is_not_done_again_and_its_check_still_runs():
    rig = at_work(verify="make test").show(DONE)
    rig.ask("hand_over", SECOND, then=3000)
    rig.switch().session.note_account("An account")
    assert rig.show(chrome.box(), then=MINUTE).keys == []
    rig.checks.end(0, "")
    assert rig.now.check.status == "passed"
    rig.session.enqueue("Add tips")
    take(rig, "Add tips\n\nAn account").show(DONE, then=5000).checks.end(0, "")
    rig.session.enqueue("Add fees")
    take(rig, "Add fees")


def test_the_task_goes_on_though_the_queue_behind_it_has_stopped():
    rig = at_work()
    rig.session.enqueue("Add tips")
    rig.session.saving.restore_queue(rig.session.queue.stopped_by("A reason"))
    rig.session.advance()
    rig.ask("hand_over", SECOND)
    take(rig.switch().show(chrome.box()), TASK).show(DONE, then=MINUTE)
    assert (texts(rig), rig.now.queue.reason) == (["Add tips"], "A reason")


def test_a_person_has_time_for_a_dialog_and_a_pause_holds_the_task():
    rig = at_work()
    request = rig.ask("hand_over", SECOND)
    rig.switch().show(chrome.trust(), then=HOUR)
    assert (request.code, rig.restarts, rig.now.attention) == (None, 1, "prompt")
    rig.session.set_paused(paused=True)
    rig.type("\r").show(chrome.box(), then=HOUR)
    assert (rig.keys, texts(rig), rig.session.task_goes_on) == ([], [TASK], True)
    rig.session.set_paused(paused=False)
    take(rig, TASK)


def test_a_new_server_leaves_a_task_that_was_being_typed_to_a_person():
    rig = at_work()
    rig.ask("hand_over", SECOND)
    rig.switch().show(chrome.box()).wait_for_key()
    rig.session.context.profile = PROFILES.named("claude")
    new = taken_over(rig).wait(HOUR)
    assert (new.keys, texts(new), new.now.queue.stopped) == ([], [TASK], True)


@pytest.mark.parametrize(
    "screen", [chrome.box(*LIMIT), chrome.box(*LIMIT, WILL_CONTINUE, "", footer=OWN_WAIT)]
)
def test_a_long_wait_goes_to_the_fallback(screen):
    rig = at_work("unattended", fallback="second").show(screen, then=10_000)
    assert (rig.restarts, rig.keys, rig.action_names) == (1, [], ["handover"])
    assert rig.actions[0].reason.startswith("From Claude Code to Second: A rate or usage limit")


def test_a_limit_with_no_reset_goes_there_once_the_waits_are_long():
    error = chrome.failed("API Error: 429 Rate limit")
    rig = at_work("unattended", fallback="second").show(error)
    for _ in range(3):
        rig.wait_for_key()
        rig.show(chrome.box(draft=GO_ON), then=0).wait_for_key()
        rig.show(chrome.thinking(), then=3000).show(error)
    assert (rig.wait(20_000).restarts, rig.action_names) == (1, [*["remind"] * 3, "handover"])


def test_nothing_is_handed_over_without_all_its_conditions():
    paused, same, missing = limited("2am"), at_work("unattended"), at_work("unattended")
    paused.session.set_paused(paused=True)
    same.fallback, missing.fallback = evolve(SECOND, cli_type="claude"), None
    for rig in (same, missing):
        rig.session.set_settings(evolve(rig.session.context.settings, fallback="second"))
        rig.show(limit_until("2am"))
    draft = limited("2am").show(chrome.box(*LIMIT, draft="half a thou"))
    off = at_work("unattended").show(limit_until("2am"))
    for rig in (paused, same, missing, draft, off, limited("12:14am"), limited("2am", "auto")):
        assert rig.wait(10 * MINUTE).restarts == 0
    assert missing.action_names == ["fallback"]


def test_with_both_at_their_limits_the_earlier_reset_is_waited_for():
    rig = on_the_fallback("3am").show(limit_until("2am"))
    assert GO_ON in rig.wait_for_key()
    assert (rig.restarts, rig.ms // HOUR) == (1, 2)

    rig = on_the_fallback("2am").show(limit_until("3am"), then=HOUR)
    assert (rig.restarts, rig.now.recommendation.action) == (1, "handover")
    assert rig.until_restart(2).ms // MINUTE == 120
    # Its conversation has the task, and still shows the error.
    take(rig.switch().show(limit_until("2am")), GO_ON)
    rig.show(limit_until("7am"), then=4 * HOUR)
    assert (rig.restarts, rig.cli, len(rig.keys)) == (2, "claude", 4)


@pytest.mark.parametrize("screen", [chrome.trust(), chrome.drawn("Open this link to sign in")])
def test_a_fallback_that_does_not_start_gives_way_and_is_not_tried_again(screen):
    rig = limited("2am").wait(10_000).switch().show(screen, then=61_000)
    take(rig.switch().show(chrome.box()), GO_ON).show(limit_until("2am"), then=HOUR)
    assert (rig.restarts, rig.cli, rig.now.recommendation.action) == (2, "claude", "remind")


def test_a_kill_ends_the_handover_for_good():
    rig = at_work("unattended")
    request = rig.ask("hand_over", SECOND)
    rig.switch().session.ending_on_request()
    rig.session.exited(143, on_request=True)
    assert (rig.wait(HOUR).restarts, request.code) == (1, Code.COULD_NOT_START)


@pytest.mark.parametrize(
    ("command", "prompt"),
    [
        (["claude", "--model", "opus", "Set a=1"], "Set a=1"),
        (["codex", "resume", "--last"], None),
        (["codex", "-i", "shot.png", "--", "-Add tax"], "-Add tax"),
        (["gemini", "--prompt-interactive=Add tax"], "Add tax"),
        (["opencode", "src", "--prompt", "Add tax"], "Add tax"),
        (["aider", "tax.py"], None),
    ],
)
def test_the_opening_prompt_is_told_from_the_other_words(command, prompt):
    assert parse_invocation(PROFILES.named(command[0]), command).prompt == prompt
