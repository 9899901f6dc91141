"""`report` and `log`, on stored files with known contents."""

import html
import json
import time

import pytest
from attrs import evolve

from unstuck.cli.main import main
from unstuck.cli.report.overview import overview_of
from unstuck.cli.report.totals import agent_reports
from unstuck.cli.report.turns import task_reports, turn_reports
from unstuck.shapes import Actor, CheckStatus, Coverage, FindingKind, Outcome, State
from unstuck.shapes.actions import Action
from unstuck.shapes.turns import Finding, Turn, Verification
from unstuck.store.audit import AuditLog
from unstuck.store.privacy import ONLY_SECRETS
from unstuck.store.timeline import Timeline, TimelineEntry
from unstuck.store.turns import TurnFile

MINUTE = 60_000
NIGHT = [
    (0, State.THINKING, None),
    (10, State.WAITING, "npm test"),
    (11, State.TOOL_EXECUTING, None),
    (30, State.WAITING, "rm -rf src"),
    (35, State.ERROR, "529 Overloaded"),
    (40, State.GENERATING, None),
    (50, State.IDLE, None),
]
HELD = {30: "p2"}
DEEDS = [
    (10, Actor.COUNTDOWN, "approve", "p1", "npm test"),
    (11, Actor.COUNTDOWN, "approve", "p1", "npm test"),
    (35, Actor.RECOVERY, "deny", "p2", "rm -rf src"),
    (40, Actor.RECOVERY, "remind", None, None),
    (45, Actor.PERSON, "select", "p3", "make"),
    (45, Actor.PERSON, "approve", "p3", "make"),
]


def night(run="r1", name="shop", start=0):
    moments = [
        TimelineEntry(
            run, "a1", name, "/srv/shop", start + at * MINUTE, state, bool(why), why, HELD.get(at)
        )
        for at, state, why in NIGHT
    ]
    actions = [
        Action("a1", start + at * MINUTE, actor, action, "1", prompt, subject, "why", name, run)
        for at, actor, action, prompt, subject in DEEDS
    ]
    return moments, actions


@pytest.mark.parametrize(
    ("running", "since", "minutes"),
    [
        pytest.param({"r1"}, 0, (39, 11, 10), id="still running"),
        pytest.param(set(), 0, (39, 11, 0), id="its server was killed"),
        pytest.param({"r1"}, 32, (10, 8, 10), id="cut at the start of the period"),
        pytest.param({"r1"}, 55, (0, 0, 5), id="no change in the period"),
        pytest.param(set(), 55, None, id="gone before the period"),
    ],
)
def test_time_working_blocked_and_resting(running, since, minutes):
    found = agent_reports(*night(), running, since * MINUTE, 60 * MINUTE)
    spent = [(a.working_ms / MINUTE, a.blocked_ms / MINUTE, a.resting_ms / MINUTE) for a in found]
    assert spent == ([minutes] if minutes else [])


@pytest.fixture
def unstuck(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("UNSTUCK_HOME", str(tmp_path))
    monkeypatch.setenv("COLUMNS", "50")
    now = int(time.time() * 1000)
    for moments, actions in (
        night("r0", "old", now - 3000 * MINUTE),
        night(start=now - 90 * MINUTE),
    ):
        for moment in moments:
            Timeline(tmp_path).append(moment)
        for action in actions:
            AuditLog(tmp_path).append(action)
    return lambda *words: (main(words), capsys.readouterr().out)


def test_the_page_tells_the_night(unstuck):
    _, page = unstuck("report")
    title, strip, _, times, counts, *events = page.splitlines()
    assert title == "shop  a1 · /srv/shop · last seen idle"
    assert strip == "█" * 10 + "▒" + "█" * 19 + "▒" * 10 + "█" * 10
    assert times == "█ working 39m00s   ▒ blocked 11m00s   · resting 0s"
    assert counts == (
        "approved 1 automatically and 1 by a person · held 1 · denied 1 · recovery steps 1"
        " · escalated 0"
    )
    told = ["blocked", "held", "error", "deny", "remind"]
    assert [line.split()[1] for line in events[:-2]] == told
    assert [line.split(maxsplit=2)[2] for line in events[-2:]] == ["npm test", "make"]


def test_it_opens_with_what_needs_you_and_tells_each_task(unstuck, tmp_path):
    start, turns = int(time.time() * 1000) - 90 * MINUTE, TurnFile(tmp_path)
    answer = "The cleanup is\nNOT done\x1b[2J" + " and so on" * 1000
    for turn in (
        Turn(1, "Clean up", None, start, None, Outcome.RUNNING),
        Turn(1, "Clean up", answer, start, start + 38 * MINUTE, Outcome.DONE),
        Turn(2, "Go on", None, start + 40 * MINUTE, None, Outcome.RUNNING),
    ):
        turns.add("r1", turn, ONLY_SECRETS)
    lines = [" ".join(line.split()) for line in unstuck("report")[1].splitlines()]
    needs = ["Needs you", "shop Task 2 did not finish", "shop Denied in task 1: rm -rf src"]
    assert lines[:3] == needs
    assert lines[4:6] == ["AGENT BRANCH DONE CHECK FILES WORK", "shop - 1/2 not checked - -"]
    del lines[3:6]
    assert lines[5].endswith("done in 38m00s · not checked") and lines[6] == "asked Clean up"
    assert lines[7].startswith("answer The cleanup is NOT done\\x1b[2J")
    assert lines[9].endswith("…") and lines[10] == "denied rm -rf src (why)"
    assert lines[11].endswith("interrupted")


def test_it_names_exactly_the_bad_tasks_until_they_are_seen(unstuck, tmp_path):
    start = int(time.time() * 1000) - 40 * MINUTE
    asks = Finding(FindingKind.QUESTION, 2, "It asks", "Which one?", needs_you=True, found_at=start)
    for number, outcome, more in (
        (1, Outcome.ERROR, {}),
        (2, Outcome.DONE, {"findings": (asks,)}),
        (3, Outcome.INTERRUPTED, {"on_purpose": True}),
        (4, Outcome.DONE, {"findings": (Finding(FindingKind.OFFER, 4, "It offers", "More?"),)}),
    ):
        turn = Turn(number, "Migrate", None, start + number, start + number, outcome, **more)
        TurnFile(tmp_path).add("r1", turn, ONLY_SECRETS)
    assert unstuck("report")[1].partition("\n\n")[0].splitlines() == [
        "Needs you",
        "  shop  Task 1 ended in an error",
        "  shop  Task 2 (Migrate): It asks: Which one?",
    ]
    assert (unstuck("seen", "nobody")[0], unstuck("seen", "shop")[0]) == (3, 0)
    assert unstuck("report")[1].startswith("Nothing needs you.")


def test_a_denial_and_a_resume_leave_a_task_whole(unstuck, tmp_path):
    start, turns = int(time.time() * 1000) - 90 * MINUTE, TurnFile(tmp_path)
    for moment in night("r2", start=start + 60 * MINUTE)[0][:2]:
        Timeline(tmp_path).append(moment)
    for run, number, message, answer, at, outcome in (
        ("r1", 1, "Clean up", None, 0, Outcome.INTERRUPTED),
        ("r1", 2, "That was denied", "All but src", 36, Outcome.DONE),
        ("r1", 3, "Add a list", None, 45, Outcome.INTERRUPTED),
        ("r2", 4, "Go on", "It is there", 60, Outcome.DONE),
    ):
        began, task = start + at * MINUTE, (number + 1) // 2
        turn = Turn(number, message, answer, began, began + MINUTE, outcome, task)
        if number == 3:
            turn = evolve(turn, findings=(Finding(FindingKind.CHECK, 2, "Red", needs_you=True),))
        elif number == 4:
            turn = evolve(turn, verification=Verification(CheckStatus.PASSED, "make"))
        turns.add(run, turn, ONLY_SECRETS)
    agents = json.loads(unstuck("report", "--json")[1])["agents"]
    told = [
        (t["number"], t["message"], t["answer"], t["turns"]) for a in agents for t in a["tasks"]
    ]
    assert told == [
        (1, "Clean up", "All but src", [1, 2]),
        (2, "Add a list", "It is there", [3, 4]),
    ]
    assert [(agent["runs"], agent["overview"]["tasksDone"]) for agent in agents] == [
        (["r1", "r2"], 2)
    ]
    page = unstuck("report")[1]
    assert "done in 37m00s · turn 1 to turn 2" in page and "That was denied" not in page
    assert "That was denied" in unstuck("report", "--all")[1]


def test_a_resume_with_no_turn_is_the_same_agent_and_a_namesake_is_not(unstuck, tmp_path):
    start = int(time.time() * 1000) - 20 * MINUTE
    for run, earlier, at in (("r2", "r1", start), ("r3", None, start + MINUTE)):
        Timeline(tmp_path).append(evolve(night(run, start=at)[0][0], earlier_run=earlier))
    agents = json.loads(unstuck("report", "--json")[1])["agents"]
    assert [agent["runs"] for agent in agents] == [["r1", "r2"], ["r3"]]
    page = unstuck("report", "--since", "7d")[1]
    assert [row.split()[0] for row in page.split("\n") if " a1 · " in row] == [
        "shop",
        "shop",
        "old",
    ]


def test_the_web_page_cuts_nothing_and_keeps_text_as_text(unstuck, tmp_path):
    start = int(time.time() * 1000) - 90 * MINUTE
    answer = "<script>x</script>" + " and so on" * 300 + " the end"
    turn = Turn(1, "Clean up", answer, start, start + MINUTE, Outcome.DONE)
    TurnFile(tmp_path).add("r1", turn, ONLY_SECRETS)
    page = unstuck("report", "--html")[1]
    assert html.escape(answer) in page and "<script" not in page and "<th>BRANCH" in page


def test_two_agents_with_one_id_are_kept_apart(unstuck):
    _, output = unstuck("report", "a1", "--since", "7d", "--json")
    found = [(each["name"], len(each["timeline"])) for each in json.loads(output)["agents"]]
    assert found == [("old", 7), ("shop", 7)]
    assert unstuck("report", "old") == (3, "")


@pytest.mark.parametrize(
    ("words", "count"), [([], 12), (["old"], 6), (["--since", "2h"], 6), (["-n", "2"], 2)]
)
def test_log_shows_the_latest_actions_oldest_first(unstuck, words, count):
    _, output = unstuck("log", *words)
    rows = output.splitlines()[1:]
    assert len(rows) == count
    assert rows[-1].split()[3:] == ["person", "approve", '"1"', "make", "(why)"]


def test_it_says_for_how_much_of_the_work_the_guard_saw_every_call():
    moments, actions = night()
    moments[2:] = [evolve(each, coverage=Coverage.CALLS) for each in moments[2:]]
    [report] = agent_reports(moments, actions, {"r1"}, 0, 60 * MINUTE)
    assert (report.coverage, report.covered_ms / MINUTE) == ("calls", 29)


def test_an_agent_that_rests_in_the_middle_of_a_task_is_not_ready_to_land(tmp_path):
    (report,) = agent_reports(*night(), {"r1"}, 0, 60 * MINUTE)
    turns = turn_reports(
        [Turn(1, "Fix it", None, 0, None, Outcome.RUNNING)], None, [], running=True
    )
    report = evolve(report, cwd=str(tmp_path), tasks=tuple(task_reports(turns, None)))
    assert overview_of(report, None, None, "shop").next_command == "unstuck attach shop"
