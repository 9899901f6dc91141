"""`guardCalls`: what a hook is told, and the life of a call that is held at its hook."""

from itertools import count

import pytest
from attrs import evolve

from tests.detect.pictures import PROFILES
from tests.session import calls, chrome
from tests.session.rig import Rig
from unstuck.cli.attached.status import status_row
from unstuck.config.run_keys import RunKeys
from unstuck.core.hooks import HoldBy, HookEvent, HookKind
from unstuck.errors import Code
from unstuck.parsing.convert import to_wire
from unstuck.settings import Settings
from unstuck.shapes import Mode

DELETE = calls.command("rm -rf data")
HOUR = 3_600_000
_numbers = count(1)


class Hook:
    """One run of the hook, and the replies that it gets."""

    def __init__(self, rig, kind, call=None, **fields):
        self.replies = []
        fields = {"conversation": "c1", "hold_by": HoldBy.WAIT, "number": next(_numbers)} | fields
        self.event = HookEvent(kind, call=call, **fields)
        rig.session.heard(self.event, self.replies.append)

    @property
    def told(self):
        assert len(self.replies) <= 1
        return next((reply.decision if reply else "nothing" for reply in self.replies), "waits")


def working(mode="auto", **settings):
    """A CLI that draws like Claude Code, and gives up on a call like Codex."""
    rig, limits = Rig(mode, **settings), PROFILES.named("codex").held_calls
    rig.session.context.profile = evolve(rig.session.context.profile, held_calls=limits)
    return rig.show(chrome.thinking(), then=3000)


def call(rig, what=DELETE, **fields):
    return Hook(rig, HookKind.CALL, what, **{"call_id": f"call{next(_numbers)}"} | fields)


@pytest.mark.parametrize(
    ("what", "hold_by", "told"),
    [
        (calls.command("npm test"), HoldBy.ASK, "nothing"),
        (calls.command("npm test"), HoldBy.WAIT, "nothing"),
        (calls.edit("/srv/shop/a.py"), HoldBy.ASK, "nothing"),
        (calls.read("/usr/include/stdio.h"), HoldBy.ASK, "nothing"),
        (calls.tool("mcp__shop__look_up"), HoldBy.ASK, "nothing"),
        (DELETE, HoldBy.ASK, "ask"),
        (calls.edit("/srv/shop/a.py", "/etc/motd"), HoldBy.ASK, "ask"),
        (calls.read("/srv/shop/.env"), HoldBy.ASK, "ask"),
        (DELETE, HoldBy.WAIT, "waits"),
        (DELETE, HoldBy.DENY, "deny"),
    ],
)
def test_what_the_hook_is_told(what, hold_by, told):
    rig = working()
    assert call(rig, what, hold_by=hold_by).told == told
    assert rig.now.attention == {"waits": "prompt", "deny": "stalled"}.get(told)
    assert rig.action_names == (["deny"] if told == "deny" else [])


@pytest.mark.parametrize(
    ("mode", "chosen", "told"),
    [
        ("manual", None, "nothing"),
        ("manual", True, "waits"),
        ("auto", False, "nothing"),
        ("unattended", None, "waits"),
    ],
)
def test_the_setting_overrides_the_mode(mode, chosen, told):
    assert call(working(mode, guard_calls=chosen)).told == told


def test_neither_a_pause_nor_the_end_of_a_mode_takes_the_guard_away():
    rig, reported = Rig("manual"), []
    rig.guard_calls_changed = lambda *, on: reported.append(on)
    rig.show(chrome.thinking()).session.set_mode(Mode.AUTO, rig.session.clock.epoch + 1000)
    rig.wait(2000).session.set_paused(paused=True)
    assert rig.now.approval.mode == "manual"
    assert call(rig).told == "waits"
    rig.session.set_settings(Settings(guard_calls=False))
    assert reported[-2:] == [True, False]


def test_a_held_call_is_a_prompt_that_no_timer_answers_in_auto():
    rig = working()
    hook = call(rig)
    now = rig.wait(100).now
    assert (now.prompt.kind, now.prompt.subject) == ("command", "rm -rf data")
    assert now.prompt.guarded and now.prompt.off_screen and "data" in now.prompt.hold
    assert (now.approval.phase, now.activity.state) == ("held", "waiting")
    assert rig.ask("send", "Hello", then=10_000).code == Code.DIALOG_IN_THE_WAY
    assert rig.wait(10_000).now.health.reason == "Needs you"
    rig.wait(HOUR)
    assert (hook.told, rig.keys, rig.now.prompt.id) == ("waits", [], now.prompt.id)


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        (lambda rig, id_: rig.ask("approve", id_, None), "nothing"),
        (lambda rig, id_: rig.ask("approve", None, "allow"), "nothing"),
        (lambda rig, id_: rig.ask("force"), "nothing"),
        (lambda rig, id_: rig.ask("allow_here", id_), "nothing"),
        (lambda rig, id_: rig.ask("approve", id_, "deny"), "deny"),
        (lambda rig, id_: rig.ask("deny", id_), "deny"),
        (lambda rig, id_: rig.type(chrome.ESC), "deny"),
    ],
)
def test_a_person_answers_it_once_and_no_key_is_typed(answer, told):
    rig = working()
    hook = call(rig)
    prompt_id = rig.now.prompt.id
    answer(rig, prompt_id)
    assert rig.ask("approve", prompt_id, None).code == Code.NO_SUCH_PROMPT
    assert (hook.told, rig.keys, rig.now.prompt, rig.now.attention) == (told, [], None, None)
    last = rig.actions[-1]
    assert (last.actor, last.prompt_id, last.subject) == ("person", prompt_id, "rm -rf data")
    assert last.action == ("deny" if told == "deny" else "approve")


@pytest.mark.parametrize("width", [50, 106])
def test_the_status_row_of_run_shows_it_and_its_key(width):
    rig = working("unattended")
    call(rig)
    row = status_row(to_wire(rig.now), RunKeys(), "", width, rig.session.clock.epoch)
    assert row.width == width
    assert "Held: rm -rf data" in str(row) and "Ctrl+E twice approves" in str(row)


def test_the_status_row_offers_no_approval_of_a_call_that_it_cuts_short():
    rig = working()
    call(rig, calls.command("echo checking the state of the build folder first && rm -rf data"))
    row = str(status_row(to_wire(rig.now), RunKeys(), "", 80, rig.session.clock.epoch))
    assert "`rm` deletes `data`" in row and "unstuck top" in row and "approves" not in row


def test_an_unknown_option_leaves_it_held():
    rig = working()
    hook = call(rig)
    assert rig.ask("approve", None, "1").code == Code.INVALID_PARAMS
    assert hook.told == "waits"


def test_always_allow_passes_the_next_such_call():
    rig = working()
    call(rig)
    rig.ask("allow_here", None)
    assert call(rig).told == "nothing"


@pytest.mark.parametrize("mode", ["manual", "auto", "unattended"])
def test_a_call_is_denied_before_qwen_would_stop_waiting_and_run_it(mode):
    rig, limits = working(mode, guard_calls=True), PROFILES.named("qwen").held_calls
    rig.session.context.profile = evolve(rig.session.context.profile, held_calls=limits)
    hook = call(rig)
    rig.wait(35_000)
    assert hook.told == "waits"
    rig.wait(15_000)
    assert hook.told == "deny"


@pytest.mark.parametrize("mode", ["auto", "manual"])
def test_a_new_allow_frees_the_call_that_it_passes_and_no_other(mode):
    rig = working(mode, guard_calls=True)
    named, other = call(rig), call(rig, calls.command("rm -rf src"))
    rig.session.set_settings(evolve(rig.session.context.settings, allow=("rm -rf data",)))
    rig.wait(100)
    assert (named.told, other.told) == ("nothing", "waits")
    assert [(each.action, each.subject) for each in rig.actions] == [("approve", "rm -rf data")]


@pytest.mark.parametrize("obstacle", ["hold", "cancel"])
def test_a_new_allow_frees_no_call_against_a_persons_wish(obstacle):
    rig = working()
    hook = call(rig)
    if obstacle == "cancel":
        rig.session.cancel_countdown(None)
    patterns = {"allow": ("rm -rf data",), "hold": ("data",) * (obstacle == "hold")}
    rig.session.set_settings(evolve(rig.session.context.settings, **patterns))
    rig.wait(100)
    assert hook.told == "waits"


def test_parallel_calls_are_asked_in_turn_and_a_duplicate_shares_its_answer():
    rig = working()
    first, twin, second = call(rig, call_id="a"), call(rig, call_id="a"), call(rig, call_id="b")
    rig.ask("approve", None, None)
    assert (first.told, twin.told, second.told) == ("nothing", "nothing", "waits")
    assert rig.now.prompt.id != rig.actions[0].prompt_id


def test_another_command_under_the_same_id_does_not_share_the_answer():
    rig = working()
    call(rig, call_id="a")
    other = call(rig, calls.command("rm -rf src"), call_id="a")
    rig.ask("approve", None, None)
    assert (other.told, rig.now.prompt.subject) == ("waits", "rm -rf src")


def test_a_dialog_comes_first_and_takes_its_own_answer():
    rig = working("manual", guard_calls=True)
    hook = call(rig)
    rig.show(chrome.command("npm test"), then=1000)
    rig.ask("approve", None, None)
    assert (rig.keys, hook.told) == (["1"], "waits")
    assert rig.show(chrome.thinking(), then=1000).now.prompt.subject == "rm -rf data"


@pytest.mark.parametrize(
    "moves_on",
    [
        lambda rig, hook: Hook(rig, HookKind.TURN_ENDED),
        lambda rig, hook: Hook(rig, HookKind.TURN_INTERRUPTED),
        lambda rig, hook: Hook(rig, HookKind.TURN_STARTED),
        lambda rig, hook: call(rig.wait(3000), calls.command("ls")),
        lambda rig, hook: rig.show(chrome.box("Done."), then=2500),
        lambda rig, hook: Hook(rig, HookKind.HOOK_LOST, number=hook.event.number),
        lambda rig, hook: rig.wait(23 * HOUR),
    ],
)
def test_it_is_denied_when_its_turn_moves_on_and_that_needs_attention(moves_on):
    rig = working(hold_timeout_ms=1000)
    hook = call(rig)
    prompt_id = rig.now.prompt.id
    moves_on(rig, hook)
    assert hook.told == "deny" and "data" in hook.replies[0].reason
    assert rig.ask("approve", prompt_id, None).code == Code.NO_SUCH_PROMPT
    now = rig.show(chrome.thinking(2), then=5000).now
    assert now.attention == "stalled" and "A held call " in now.health.reason
    assert (rig.action_names, rig.keys) == (["deny"], [])
    rig.session.mark_seen()
    assert rig.now.attention is None


def test_an_approval_that_races_the_end_of_the_turn_loses():
    rig = working()
    hook = call(rig)
    rig.session.output(chrome.box("Done."))
    assert rig.ask("approve", None, None, then=3000).code == Code.NO_SUCH_PROMPT
    assert hook.told == "deny"


def test_a_subagents_call_outlives_the_main_turn_but_not_the_subagent():
    rig = working()
    hook = call(rig, subagent="s1")
    Hook(rig, HookKind.TURN_ENDED)
    rig.show(chrome.box("Done."), then=10_000)
    assert (hook.told, rig.now.attention) == ("waits", "prompt")
    Hook(rig, HookKind.SUBAGENT_ENDED, subagent="s1")
    assert hook.told == "deny"


def taken_over(rig):
    rig.session.parts.held_calls.restore(())
    rig.session.advance()
    return rig


def test_after_a_takeover_an_approval_waits_for_the_hook_to_come_back():
    rig = working()
    call(rig, call_id="a")
    prompt_id = rig.now.prompt.id
    approval = taken_over(rig.wait(5000)).ask("approve", prompt_id, None)
    assert not approval.finished
    assert call(rig, call_id="a").told == "nothing"
    assert (approval.code, rig.action_names, rig.now.attention) == (None, ["approve"], None)


def test_after_a_takeover_a_hook_that_stays_away_needs_attention():
    rig = working()
    call(rig)
    assert taken_over(rig).ask("approve", None, None, then=7000).code == Code.NO_SUCH_PROMPT
    assert (rig.action_names, rig.now.attention) == (["deny"], "stalled")


def test_a_denied_call_that_comes_again_is_denied_again():
    rig = working()
    call(rig, call_id="a")
    taken_over(rig).ask("deny", None)
    rig.session.set_settings(Settings(guard_calls=False))
    assert (call(rig, call_id="a").told, rig.now.prompt) == ("deny", None)


def test_an_exit_denies_it():
    rig = working()
    hook = call(rig)
    rig.session.exited(0)
    assert (hook.told, rig.now.prompt, rig.now.attention) == ("deny", None, None)


def test_a_call_that_ran_although_it_was_held_is_reported():
    rig = working()
    hook = call(rig, call_id="a")
    Hook(rig, HookKind.HOOK_LOST, number=hook.event.number)
    Hook(rig, HookKind.CALL_ENDED, DELETE, call_id="a")
    assert "ran without approval" in rig.actions[-1].reason
    assert "ran without approval" in rig.now.health.reason


@pytest.mark.parametrize("mode", ["auto", "unattended"])
@pytest.mark.parametrize(("lost_after", "attention"), [(50, None), (2500, "stalled")])
def test_a_call_that_is_dropped_with_a_denied_one_raises_no_alarm(mode, lost_after, attention):
    rig, other = working(mode, hold_timeout_ms=5000), calls.command("rm -rf logs")
    first, second = call(rig), call(rig.wait(100), other, call_id="b")
    rig.session.cancel_countdown("p2")
    if mode == "auto":
        rig.ask("deny", None, then=0)
    else:
        rig.wait(4900)
    assert (first.told, second.told) == ("deny", "waits")
    Hook(rig.wait(lost_after), HookKind.HOOK_LOST, number=second.event.number)
    assert (second.told, rig.now.prompt, rig.now.attention) == ("deny", None, attention)
    assert rig.action_names == ["deny", "deny"]

    Hook(rig, HookKind.CALL_ENDED, other, call_id="b")
    assert rig.now.attention == "stalled" and "ran without approval" in rig.now.health.reason


def test_unattended_denies_it_while_the_model_still_listens():
    rig = working("unattended")
    hook = call(rig)
    assert rig.now.approval.deadline == rig.session.clock.epoch + 25_000
    rig.wait(25_000)
    assert hook.told == "deny" and "Carry on" in hook.replies[0].reason
    assert (rig.keys, rig.now.attention) == ([], None)


def test_after_a_cancel_unattended_neither_denies_nor_interrupts():
    rig = working("unattended")
    hook = call(rig)
    rig.session.cancel_countdown(None)
    rig.wait(HOUR)
    assert (hook.told, rig.keys, rig.restarts, len(rig.alerts)) == ("waits", [], 0, 1)


def test_a_call_is_denied_when_the_machine_has_slept_for_a_day():
    rig = working()
    hook = call(rig)
    clock = rig.session.clock
    clock.epoch += 24 * HOUR
    rig.session.advance()
    assert hook.told == "deny" and "23 hours" in rig.now.health.reason


def test_work_without_hooks_is_told_of_until_one_is_heard():
    rig = working()
    rig.session.context.identity.wants_hooks = True
    assert rig.now.hooks_notice is None
    assert "none has been heard" in rig.show(chrome.box("One."), then=5000).now.hooks_notice
    Hook(rig, HookKind.SESSION)
    rig.show(chrome.thinking(), then=3000).show(chrome.box("Compacted."), then=5000)
    assert rig.now.hooks_notice is None


@pytest.mark.parametrize(("mode", "told"), [("auto", True), ("manual", False)])
def test_a_start_without_hooks_says_why_while_calls_should_be_guarded(mode, told):
    rig = Rig(mode)
    identity = rig.session.context.identity
    identity.wants_hooks, identity.hooks_obstacle = True, "it runs as another user"
    assert ("another user" in (rig.now.hooks_notice or "")) == told
    row = status_row(to_wire(rig.now), RunKeys(), "", 200, rig.session.clock.epoch)
    assert ("no hooks" in str(row)) == told


def test_coverage_follows_the_hooks_that_are_heard():
    rig = working()
    assert rig.now.approval.coverage == "prompts"
    Hook(rig, HookKind.TURN_STARTED)
    assert rig.show(chrome.box("One."), then=5000).now.approval.coverage == "calls"
    rig.show(chrome.thinking(), then=3000).show(chrome.box("Two."), then=5000)
    assert rig.now.approval.coverage == "prompts"
    Hook(rig, HookKind.TURN_STARTED)
    rig.session.restarted(7, resumed=True)
    assert rig.now.approval.coverage == "prompts"


def test_hooks_alone_cover_nothing():
    rig = working("manual")
    Hook(rig, HookKind.TURN_STARTED)
    assert rig.now.approval.coverage == "prompts"


@pytest.mark.parametrize("cli", ["gemini", "opencode", "copilot"])
def test_a_cli_that_waits_gives_a_person_the_whole_time_to_answer(cli):
    rig = Rig("unattended", cli)
    hook = call(rig)
    call(rig.wait(10_000), calls.command("npm test"))
    assert (rig.wait(280_000).phase, hook.told) == ("held", "waits")
    assert (rig.wait(10_000).phase, hook.told) == ("idle", "deny")
