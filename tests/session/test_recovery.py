"""What is recommended for each trouble, and how `unattended` carries it out."""

import pytest
from attrs import evolve

from tests.session import chrome
from tests.session.rig import Rig
from unstuck.core.advice import Advice
from unstuck.core.hooks import HookEvent, HookKind
from unstuck.recover.stagger import Stagger
from unstuck.shapes import Mode, Step

MINUTE, HOUR = 60_000, 3_600_000
REMINDER = "\x1b[200~Please continue where you left off.\x1b[201~"
OVERLOADED = chrome.failed("API Error: 529 Overloaded")


def take_message(rig, then=None):
    """Plays the CLI's side of a message, and returns the message with the time that it came."""
    pasted, at = rig.wait_for_key(), rig.ms
    rig.show(chrome.box(draft="the message"))
    assert rig.wait_for_key(1000) == "\r"
    rig.show(chrome.thinking(), then=3000)
    if then:
        rig.show(then)
    return pasted, at


@pytest.mark.parametrize(
    ("screen", "after", "step"),
    [
        (chrome.retrying(), 100, "none"),
        (OVERLOADED, 100, "remind"),
        (chrome.failed("API Error: 429 rate limit"), 100, "remind"),
        (chrome.failed("API Error: 401 Invalid API key"), 100, "escalate"),
        (chrome.failed("API Error: 500", draft="mine"), 100, "escalate"),
        (chrome.thinking(), 2 * MINUTE, "remind"),
        (chrome.running_a_tool(), 6 * MINUTE, "escalate"),
        (chrome.command("rm -rf src"), 3 * MINUTE, "escalate"),
        (chrome.thinking(), 50_000, None),
        (chrome.box("● API Error: 500 is what it printed"), HOUR, None),
    ],
)
def test_other_modes_recommend_and_do_nothing(screen, after, step):
    rig = Rig("auto").show(screen, then=after)
    assert (rig.now.recommendation and rig.now.recommendation.action) == step
    assert (rig.wait(HOUR).keys, rig.restarts) == ([], 0)


def test_a_person_can_carry_out_the_recommendation_at_once():
    rig = Rig("manual").show(OVERLOADED)
    request = rig.ask("recover", then=0)
    assert take_message(rig)[0] == REMINDER
    assert (request.code, rig.actions[0].actor) == (None, "person")


@pytest.mark.parametrize(
    ("screen", "settings"),
    [(chrome.retrying(), {}), (chrome.running_a_tool(), {"tool_limit_ms": 0})],
)
def test_retries_and_tools_with_no_limit_are_left_alone(screen, settings):
    rig = Rig("unattended", **settings).show(screen, then=8 * HOUR)
    assert (rig.keys, rig.restarts) == ([], 0)


def test_an_error_gets_reminders_with_backoff_and_then_a_person():
    rig, waits = Rig("unattended", max_reminders=3).show(OVERLOADED), []
    for _ in range(3):
        failed_at = rig.ms
        waits.append(round((take_message(rig, then=OVERLOADED)[1] - failed_at) / 5000) * 5)
    assert waits == [15, 30, 60]
    assert rig.wait(8 * HOUR).action_names == ["remind"] * 3 + ["escalate"]
    assert len(rig.alerts) == 1


def test_a_good_turn_ends_the_episode():
    rig = Rig("unattended", max_reminders=1)
    for _ in range(3):
        take_message(rig.show(OVERLOADED), then=chrome.box("● Fixed"))
        rig.wait(MINUTE)
    assert rig.action_names == ["remind"] * 3


def test_a_reminder_that_falls_due_under_a_prompt_is_not_sent():
    rig = Rig("unattended").show(OVERLOADED, then=15_100)
    assert rig.show(chrome.command("rm -rf src"), then=4 * MINUTE).keys == []


def test_a_hung_turn_is_reminded_then_restarted_then_escalated():
    rig = Rig("unattended").show(chrome.thinking())
    assert (rig.wait_for_key(), rig.ms) == (chrome.ESC, 6 * MINUTE + 8)
    rig.show(chrome.box("  ⎿  Interrupted"))
    assert take_message(rig)[0] == REMINDER
    while not rig.restarts:
        rig.wait(1000)
    rig.session.restarted(7, resumed=True)
    assert take_message(rig.show(chrome.box("❯ Do it")))[0] == REMINDER
    assert rig.wait(8 * HOUR).action_names == [
        "interrupt",
        "remind",
        "restart",
        "remind",
        "escalate",
    ]


def test_a_model_that_forgets_a_cut_turn_is_given_its_message_again():
    rig = Rig("unattended").show(chrome.box())
    context = rig.session.context
    context.profile = evolve(context.profile, forgets_cut_turns=True)
    started = HookEvent(HookKind.TURN_STARTED, 1, text="Count the jars")
    rig.session.heard(started, lambda _: None)
    assert rig.show(chrome.thinking()).wait_for_key() == chrome.ESC
    typed = rig.show(chrome.box("  ⎿  Interrupted")).wait_for_key()
    assert "Please continue" in typed and "Count the jars" in typed


def test_a_hang_under_the_row_of_a_tool_that_has_ended_is_interrupted():
    rows = ("● Running a command", "  ⎿  $ make", "", "✢ Billowing… (10s)")
    rig = Rig("unattended").show(chrome.box(*rows, footer="esc to interrupt"))
    assert (rig.wait_for_key(), rig.restarts) == (chrome.ESC, 0)


def test_a_turn_that_moves_again_at_the_last_moment_is_left_alone():
    rig = Rig("unattended").show(chrome.thinking(), then=6 * MINUTE - 500)
    assert rig.show(chrome.running_a_tool(), then=29 * MINUTE).keys == []


def test_a_step_under_way_is_self_healing():
    rig = Rig("unattended", remind_after_ms=1000).show(chrome.thinking())
    rig.wait_for_key()
    assert rig.now.status_line == "[PID 0] Self-healing... (auto-approve ON)"


def test_a_message_that_esc_puts_back_is_sent_again():
    rig = Rig("unattended").show(chrome.thinking())
    rig.wait_for_key()
    assert rig.show(chrome.box(draft="Do it")).wait_for_key(2000) == "\r"


def test_a_hung_turn_with_a_draft_is_left_to_a_person():
    rig = Rig("unattended").show(chrome.thinking(draft="mine"), then=8 * HOUR)
    assert (rig.keys, rig.action_names) == ([], ["escalate"])


def test_a_frozen_process_is_restarted():
    rig = Rig("unattended").show(chrome.thinking(), then=12 * MINUTE)
    assert (rig.keys, rig.restarts) == ([chrome.ESC], 1)


def test_a_plain_program_is_never_reminded_or_restarted_for_a_stall():
    rig = Rig("unattended", "other").show("Compiling...", then=8 * HOUR)
    assert (rig.keys, rig.action_names) == ([], ["escalate"])


def test_a_turn_whose_conversation_is_lost_in_a_restart_goes_to_a_person():
    rig = Rig("unattended").show(chrome.thinking())
    rig.session.exited(137)
    rig.wait(16_000).session.restarted(7, resumed=False)
    assert (rig.show(chrome.box(), then=HOUR).action_names, rig.keys) == (
        ["restart", "escalate"],
        [],
    )


def test_a_crash_loop_ends_in_a_person():
    rig = Rig("unattended")
    for restarts in range(3):
        rig.session.exited(137)
        while rig.restarts == restarts:
            rig.wait(1000)
        rig.session.restarted(7, resumed=False)
    rig.session.exited(137)
    assert rig.wait(8 * HOUR).action_names == ["restart"] * 3 + ["escalate"]


def test_a_persons_ctrl_c_or_kill_is_no_crash():
    quit_, killed = Rig("unattended").type("\x03"), Rig("unattended")
    quit_.session.exited(130)
    killed.session.exited(1)
    killed.session.ending_on_request()
    assert (quit_.wait(HOUR).restarts, killed.wait(HOUR).restarts) == (0, 0)


def test_keep_going_reminds_that_many_times():
    rig = (
        Rig("unattended", keep_going=2).show(chrome.thinking(), then=3000).show(chrome.box("● One"))
    )
    for _ in range(2):
        take_message(rig, then=chrome.box("● More"))
    assert (rig.wait(HOUR).action_names, rig.now.attention) == (["remind"] * 2, "done")


def test_a_limit_is_waited_out_until_its_reset():
    rig = Rig("unattended").show(
        chrome.failed("You've hit your limit · resets 3am (Europe/Berlin)")
    )
    assert rig.now.recommendation.reset_at - rig.session.clock.epoch + rig.ms == 2 * HOUR
    assert 2 * HOUR < take_message(rig)[1] < 2 * HOUR + 5000


@pytest.mark.parametrize(
    ("labels", "keys"),
    [
        (("Upgrade your plan", "Stop and wait for limit to reset"), ["2"]),
        (("Stop and wait for limit to reset", "Upgrade your plan"), ["1"]),
        (("Buy credits and don't wait", "Upgrade your plan"), []),
    ],
)
def test_a_limit_menu_is_answered_by_label_or_not_at_all(labels, keys):
    rig = Rig("unattended").show(chrome.limit(*labels), then=3 * HOUR)
    assert (rig.now.prompt.kind, rig.keys) == ("limit", [])
    assert rig.wait(5000).keys == keys


def test_agents_that_share_a_limit_take_turns():
    stagger = Stagger()
    waits = [
        stagger.claim(cli, at, 15_000) for cli, at in (("a", 0), ("a", 1), ("b", 1), ("a", 15_000))
    ]
    assert waits == [0, 14_999, 0, 0]


@pytest.mark.parametrize(
    ("screen", "action", "says"),
    [(chrome.command("rm -rf src"), "deny", "src"), (chrome.question(), "dismiss", "Choose")],
)
def test_a_held_prompt_times_out_and_the_agent_is_told(screen, action, says):
    rig = Rig("unattended").show(screen)
    deadline = rig.now.approval.deadline
    assert (rig.wait_for_key(), rig.ms) == (chrome.ESC, 5 * MINUTE + 8)
    assert (rig.actions[-1].action, rig.actions[-1].timestamp) == (action, deadline)
    assert says in take_message(rig.show(chrome.box("  ⎿  Interrupted")))[0]


@pytest.mark.parametrize("screen", [chrome.trust(), chrome.menu("Log in", "Browser", "API key")])
def test_other_prompts_never_time_out(screen):
    assert Rig("unattended").show(screen, then=8 * HOUR).keys == []


def test_an_agent_that_could_not_be_told_is_shown_to_a_person():
    rig = Rig("unattended").show(chrome.command("rm -rf src"))
    rig.wait_for_key()
    now = rig.show(chrome.box(draft="mine"), then=MINUTE).now
    assert (now.health.status, now.attention) == ("degraded", "stalled")
    assert "draft" in now.recommendation.reason
    assert rig.alerts[-1] == now.recommendation.reason
    assert rig.type("\x15").now.attention is None


def test_the_agent_is_not_told_of_a_denial_after_a_pause():
    rig = Rig("unattended").show(chrome.command("rm -rf src"))
    rig.wait_for_key()
    rig.session.set_paused(paused=True)
    assert rig.show(chrome.box(), then=HOUR).keys == [chrome.ESC]


def test_a_plain_programs_held_question_is_refused_and_it_gets_no_message():
    rig = Rig("unattended", "other").show("rm: remove regular file 'notes'? ")
    assert (rig.wait_for_key(), rig.ms) == ("n\r", 5 * MINUTE + 8)
    assert rig.show("n\n$ ", then=HOUR).keys == ["n\r"]


def test_leaving_unattended_stops_a_step():
    rig = Rig("unattended").show(chrome.thinking())
    rig.wait_for_key()
    rig.session.set_mode(Mode.MANUAL, None)
    assert rig.show(chrome.box(draft="Do it"), then=HOUR).keys == [chrome.ESC]


def with_llm(screen, after):
    rig = Rig("unattended")
    rig.has_llm = True
    return rig.show(screen, then=after)


def test_the_llm_is_not_asked_about_a_healthy_agent():
    rig = with_llm(chrome.thinking(), 50_000).show(chrome.retrying(), then=MINUTE)
    assert rig.show(chrome.box("● Done"), then=HOUR).questions == []


@pytest.mark.parametrize(
    ("screen", "advice", "step", "source"),
    [
        (OVERLOADED, Advice(Step.ESCALATE, "Why", "llm"), "escalate", "llm"),
        (OVERLOADED, None, "remind", "rules"),
        (chrome.running_a_tool(), Advice(Step.RESTART, "Why", "llm"), "escalate", "rules"),
        (chrome.trust(), Advice(Step.REMIND, "Approve it", "llm"), "escalate", "rules"),
    ],
)
def test_the_llm_is_asked_once_and_chooses_only_within_the_rules(screen, advice, step, source):
    rig = with_llm(screen, 10 * MINUTE)
    [question] = rig.questions
    assert rig.keys == []
    rig.session.advised(question, advice)
    assert (rig.now.recommendation.action, rig.now.recommendation.source) == (step, source)


def test_an_llm_that_always_says_none_still_ends_in_a_person():
    rig = with_llm(chrome.thinking(), 2 * MINUTE)
    for _ in range(10):
        rig.session.advised(rig.questions[-1], Advice(Step.NONE, "Wait", "llm"))
        rig.wait(HOUR)
    assert (rig.action_names, len(rig.questions)) == (["escalate"], 3)


@pytest.mark.parametrize("mode", ["manual", "unattended"])
@pytest.mark.parametrize(("asked", "action"), [(False, "escalate"), (True, "restart")])
def test_a_failed_plain_program_runs_again_only_if_that_was_asked_for(mode, asked, action):
    rig = Rig(mode, "other", restart_programs=asked).show("Charged 12 of 40 cards\n")
    rig.session.exited(1)
    rig.wait(1000).session.set_mode(Mode.UNATTENDED, None)
    assert (rig.wait(20_000).action_names, rig.restarts) == ([action], int(asked))
