import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

from unstuck.detect.activity import ActivityTracker
from unstuck.detect.reading import InputBox, Reading
from unstuck.detect.velocity import RecentScreens
from unstuck.settings import Settings
from unstuck.shapes import State

BOX = Reading(State.WAITING, "box", 0.95, input_box=InputBox("", own=True))
THINKING = Reading(State.THINKING, "spinner", 0.95)
GENERATING = Reading(State.GENERATING, "writing", 0.95)
TOOL = Reading(State.TOOL_EXECUTING, "tool", 0.95, tool="Bash")
COMPACTING = Reading(State.COMPACTING, "compacting", 0.95)
ERROR = Reading(State.ERROR, "failed", 0.95, error="API Error: 500")
ONE_SPINNER = evolve(THINKING, may_be_generating=True)
UNKNOWN = Reading()
PROMPT = "prompt"
SHOWN = [BOX, THINKING, GENERATING, TOOL, COMPACTING, ERROR]


def play(events, until, **changed):
    """Events are (ms, a reading, PROMPT, or a method's name). Timers run only when they ask to."""
    tracker = ActivityTracker(Settings(**changed), 0)
    for at, event in [*events, (until, None)]:
        while (due := tracker.deadline()) is not None and due < at:
            tracker.advance(due)
        if isinstance(event, Reading):
            tracker.observe(event, at, prompt=False)
        elif event == PROMPT:
            tracker.observe(Reading(State.WAITING, "dialog", 0.95), at, prompt=True)
        elif event == "forget_screens":
            tracker.forget_screens()
        elif event:
            getattr(tracker, event)(at)
    tracker.advance(until)
    return tracker


def check(events, expected, until=20_000, **changed):
    changes = play(events, until, **changed).take_transitions()
    assert [(change.at, change.to) for change in changes] == expected


def saying(reading, *rows):
    return evolve(reading, content=rows)


def stream(reading, characters, every_ms, until):
    """A row that grows by so many characters at a time."""
    times = range(every_ms, until + 1, every_ms)
    return [(at, saying(reading, "x" * characters * (at // every_ms))) for at in times]


def test_it_starts_waiting_and_unsure():
    tracker = play([], 0)
    assert (tracker.state, tracker.confidence) == (State.WAITING, 0.2)


@pytest.mark.parametrize("first", SHOWN[1:])
def test_the_first_detection_is_immediate(first):
    check([(0, UNKNOWN), (100, first)], [(100, first.state)])


@pytest.mark.parametrize(("old", "new"), [(a, b) for a in SHOWN for b in SHOWN if a is not b])
def test_every_change_but_to_an_error_waits_for_the_hysteresis(old, new):
    last = play([(0, old), (5000, new)], 10_000).take_transitions()[-1]
    at = 5000 if new is ERROR else 7000
    assert (last.from_, last.to, last.at, last.trigger) == (old.state, new.state, at, new.rule)


@pytest.mark.parametrize("old", SHOWN[1:])
def test_a_prompt_is_immediate(old):
    check([(0, old), (500, PROMPT)], [(0, old.state), (500, "waiting")])


@pytest.mark.parametrize("old", SHOWN)
def test_an_exit_is_immediate_and_final(old):
    tracker = play([(0, old), (500, "note_exit"), (600, ERROR)], 900_000)
    assert (tracker.state, tracker.since, tracker.deadline()) == (State.EXITED, 500, None)


def test_a_restart_starts_afresh():
    events = [(0, TOOL), (500, "note_exit"), (900, "note_restart"), (1000, THINKING)]
    check(events, [(0, "tool_executing"), (500, "exited"), (900, "waiting"), (1000, "thinking")])


def test_a_flicker_changes_nothing():
    check([(0, THINKING), (1000, BOX), (2999, THINKING)], [(0, "thinking")])


def test_the_garbled_screen_of_a_resize_does_not_restart_the_wait():
    resize = [(2000, "note_resize"), (2000, UNKNOWN), (2600, TOOL)]
    check([(0, BOX), (1000, TOOL), *resize], [(3000, "tool_executing")])


def test_the_hysteresis_is_a_setting():
    check([(0, BOX), (1000, TOOL)], [(1300, "tool_executing")], hysteresis_ms=300)


def test_hopping_between_working_states_leaves_waiting():
    hops = [(at, TOOL if at % 2000 else THINKING) for at in range(1000, 9000, 1000)]
    check([(0, BOX), *hops], [(3000, "tool_executing")], until=8500)


def test_a_moment_of_another_working_state_at_the_end_of_a_turn_is_not_reported():
    check([(0, TOOL), (5000, GENERATING), (5500, BOX)], [(0, "tool_executing"), (7500, "waiting")])


def test_the_tool_and_the_error_go_with_their_states():
    assert play([(0, TOOL), (100, THINKING)], 2000).tool == "Bash"
    assert play([(0, TOOL), (100, THINKING)], 2100).tool is None
    assert play([(0, ERROR), (100, BOX)], 2000).error == "API Error: 500"
    assert play([(0, ERROR), (100, BOX)], 2100).error is None


STALLS = [
    (THINKING, "thinking_stall_ms", 60_000),
    (TOOL, "tool_stall_ms", 300_000),
    (GENERATING, "stall_threshold_ms", 30_000),
    (COMPACTING, "default_stall_ms", 120_000),
]


@pytest.mark.parametrize(("reading", "setting", "default"), STALLS)
def test_a_spinner_with_nothing_else_changing_stalls_at_its_threshold(reading, setting, default):
    spinning = [(at, evolve(reading)) for at in range(0, default, 1000)]
    check(spinning, [(0, reading.state), (default, "stalled")], until=default)
    check(spinning[:5], [(0, reading.state), (7000, "stalled")], **{setting: 7000})
    assert play(spinning, default).stalled_in is reading.state


@pytest.mark.parametrize(
    "progress",
    [
        lambda n: evolve(THINKING, tokens=n),
        lambda n: evolve(THINKING, thought=f"Step {n}"),
        lambda n: saying(THINKING, *(f"row {row}" for row in range(n))),
    ],
)
def test_progress_puts_a_stall_off(progress):
    events = [(n * 50_000, progress(n + 1)) for n in range(4)]
    check(events, [(0, "thinking"), (210_000, "stalled")], until=300_000)


def test_thoughts_that_come_round_again_are_no_progress():
    events = [(n * 10_000, evolve(THINKING, thought="AB"[n % 2])) for n in range(8)]
    check(events, [(0, "thinking"), (70_000, "stalled")], until=75_000)


def test_cpu_is_progress_for_a_tool_alone():
    busy = (50_000, "note_tool_cpu")
    check([(0, TOOL), busy], [(0, "tool_executing"), (350_000, "stalled")], until=400_000)
    check([(0, THINKING), busy], [(0, "thinking"), (60_000, "stalled")], until=400_000)


def test_progress_ends_a_stall():
    events = [(0, THINKING), (70_000, saying(THINKING, "At last"))]
    check(events, [(0, "thinking"), (60_000, "stalled"), (72_000, "thinking")], until=80_000)


def test_a_new_turn_has_its_whole_time():
    events = [(0, BOX), (100_000, THINKING)]
    check(events, [(30_000, "idle"), (102_000, "thinking"), (160_000, "stalled")], until=200_000)


def test_a_long_quiet_tool_does_not_count_against_the_thinking_after_it():
    expected = [(0, "tool_executing"), (202_000, "thinking"), (260_000, "stalled")]
    check([(0, TOOL), (200_000, THINKING)], expected, until=300_000)


def test_chrome_that_flickers_does_not_hide_a_stall():
    blinks = [(at, UNKNOWN if at % 1000 else THINKING) for at in range(0, 70_000, 500)]
    assert play(blinks, 70_000).state is State.STALLED


def test_an_unanswered_prompt_stalls_and_an_answer_restarts_the_clock():
    check([(0, PROMPT)], [(120_000, "stalled")], until=500_000)
    check([(0, PROMPT), (100_000, "note_answer")], [(220_000, "stalled")], until=500_000)
    assert play([(0, PROMPT)], 120_000).stalled_in is State.WAITING


def test_a_finished_turn_goes_idle_and_never_stalls():
    expected = [(0, "generating"), (3000, "waiting"), (31_000, "idle")]
    check([(0, GENERATING), (1000, BOX)], expected, until=10**7)
    check([(0, BOX)], [(5000, "idle")], idle_threshold_ms=5000)
    assert play([(0, BOX)], 30_000).deadline() is None


def test_an_error_stays():
    check([(0, ERROR)], [(0, "error")], until=10**7)


def test_typing_wakes_an_idle_agent_and_a_repaint_does_not():
    repaint = [(40_000, "note_output"), (40_000, evolve(BOX))]
    check([(0, BOX), *repaint], [(30_000, "idle")], until=50_000)
    typing = [(40_000, "note_typing"), *repaint]
    check([(0, BOX), *typing], [(30_000, "idle"), (42_000, "waiting")], until=50_000)


def test_output_keeps_an_unrecognised_program_from_idling():
    check([(0, UNKNOWN), (20_000, "note_output")], [(50_000, "idle")], until=60_000)


@pytest.mark.parametrize(
    ("characters", "every_ms", "state", "confidence"),
    [
        (11, 1000, State.GENERATING, 0.7),
        (10, 1000, State.GENERATING, 0.5),
        (2, 1000, State.GENERATING, 0.5),
        (1, 1000, State.THINKING, 0.5),
        (1, 2000, State.WAITING, 0.2),
    ],
)
def test_velocity_decides_when_no_rule_matches(characters, every_ms, state, confidence):
    tracker = play(stream(UNKNOWN, characters, every_ms, 10_000), 10_000)
    assert (tracker.state, tracker.confidence) == (state, confidence)
    assert tracker.velocity == characters * 1000 / every_ms


def test_the_velocity_thresholds_are_settings():
    events = stream(UNKNOWN, 5, 1000, 10_000)
    assert play(events, 10_000, high_velocity_threshold=4).confidence == 0.7
    slow = {"medium_velocity_threshold": 6}
    assert play(events, 10_000, **slow).state is State.THINKING
    assert play(events, 10_000, **slow, idle_velocity_threshold=6).state is State.WAITING


@pytest.mark.parametrize(
    ("samples", "at", "velocity"), [(10, 1999, 50), (10, 2000, 0), (5, 999, 100)]
)
def test_velocity_is_averaged_over_the_ring(samples, at, velocity):
    tracker = play([(0, saying(UNKNOWN, "x" * 100))], at, velocity_sample_count=samples)
    assert tracker.velocity == velocity


def test_an_input_box_outranks_velocity():
    check(stream(BOX, 50, 200, 10_000), [])


@pytest.mark.parametrize(
    ("events", "new"),
    [
        ([saying(UNKNOWN, "two", "three")], 5),
        ([saying(UNKNOWN)], 0),
        ([saying(UNKNOWN), saying(UNKNOWN, "one", "two")], 0),
        ([saying(UNKNOWN, "one", "two and")], 3),
        ([saying(UNKNOWN, "one", "two", "two")], 3),
        ([saying(UNKNOWN, "one t", "wo")], 0),
        ([saying(UNKNOWN, "one", "two", "价格")], 2),
        (["note_typing", saying(UNKNOWN, "one", "two typed")], 0),
        (["note_resize", saying(UNKNOWN, "zero", "one", "two")], 0),
        (["forget_screens", saying(UNKNOWN, "all", "afresh")], 0),
    ],
)
def test_what_counts_as_new(events, new):
    tracker = play([(0, saying(UNKNOWN, "one", "two")), *((5000, each) for each in events)], 5000)
    assert tracker.velocity * 2 == new
    assert tracker.last_content == (5000 if new else 0)


@pytest.mark.parametrize(("screens_between", "is_new"), [(4, False), (5, True)])
def test_five_screens_are_remembered(screens_between, is_new):
    between = [(n, saying(UNKNOWN, f"page {n}")) for n in range(1, screens_between + 1)]
    first = saying(UNKNOWN, "first")
    tracker = play([(0, first), *between, (9000, evolve(first))], 9000)
    assert (tracker.last_content == 9000) is is_new


@pytest.mark.parametrize(("gone_ms", "is_new"), [(60_000, False), (60_001, True)])
def test_text_that_comes_back_after_a_minute_is_new(gone_ms, is_new):
    back = 100_000 + gone_ms
    events = [(0, saying(UNKNOWN, "ok")), (100_000, UNKNOWN), (back, saying(UNKNOWN, "ok"))]
    assert (play(events, back).last_content == back) is is_new


def test_the_same_line_printed_for_ever_is_progress():
    full = saying(GENERATING, *["tick"] * 20)
    events = [(n * 1000, evolve(full, scrolled=n)) for n in range(60)]
    check(events, [(0, "generating")], until=60_000)


def test_stall_clocks_survive_self_healing():
    healed = [(30_000, "forget_screens"), (30_100, saying(THINKING, "old"))]
    check([(0, saying(THINKING, "old")), *healed], [(0, "thinking"), (60_000, "stalled")], 70_000)


def test_under_one_spinner_growing_text_is_generating_through_its_pauses():
    events = [(0, saying(ONE_SPINNER, "> Hello")), (5000, saying(ONE_SPINNER, "> Hello", "Well"))]
    check(events, [(0, "thinking"), (7000, "generating"), (35_000, "stalled")], until=40_000)


def test_at_a_box_that_may_hide_work_generating_lasts_only_while_text_comes():
    unsure = evolve(BOX, may_be_generating=True)
    check([(0, unsure), *stream(unsure, 30, 200, 5000)], [(2200, "generating"), (7600, "waiting")])


def test_a_sign_of_a_tool_that_lingers_counts_while_it_is_fresh_or_has_its_timer():
    row = evolve(TOOL, rule="row", lingers=True)
    check([(0, row)], [(0, "tool_executing"), (5000, "thinking")])
    check([(0, row), (2000, TOOL), (9000, row)], [(0, "tool_executing"), (11_000, "thinking")])
    check([(0, row), (2000, saying(row, "$ next"))], [(0, "tool_executing"), (7000, "thinking")])


NOTES = ["note_output", "note_typing", "note_resize", "note_tool_cpu", "note_answer", PROMPT]
READINGS = st.builds(
    saying, st.sampled_from([*SHOWN, ONE_SPINNER, UNKNOWN]), st.text("ab ", max_size=9)
)


@settings(deadline=None, max_examples=60)
@given(
    st.lists(st.tuples(st.sampled_from([0, 150, 1900, 40_000]), READINGS | st.sampled_from(NOTES)))
)
def test_whatever_happens_transitions_chain_and_silence_ends_in_rest(steps):
    events = [(sum(gap for gap, _ in steps[: n + 1]), event) for n, (_, event) in enumerate(steps)]
    tracker = play(events, 10**8)
    changes = tracker.take_transitions()
    states = [State.WAITING, *(change.to for change in changes)]
    assert [change.from_ for change in changes] == states[:-1]
    assert [change.at for change in changes] == sorted(change.at for change in changes)
    assert tracker.state in (State.IDLE, State.STALLED, State.ERROR)
    assert tracker.deadline() is None


def test_a_huge_screen_is_not_searched_for_each_of_its_rows():
    screens, rows = RecentScreens(), [f"{number:03}" * 333 for number in range(1000)]
    screens.add(rows, 0)
    assert screens.add([row[:-3] for row in rows[:5]], 1) == 0
    assert screens.add([row[:-6] for row in rows], 2) > 900 * 993
