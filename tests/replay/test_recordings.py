"""Every recording, replayed through the same core as a live agent and held to its labels."""

import json
import re
from functools import lru_cache
from pathlib import Path

import pytest
from attrs import evolve

from tests.detect.pictures import PROFILES
from unstuck.detect.readers.screen import read_screen
from unstuck.replay import load_recording, play
from unstuck.shapes import Mode
from unstuck.terminal import Terminal

FOLDER = Path(__file__).parents[1] / "recordings"
NAMES = sorted(
    str(path.relative_to(FOLDER))[: -len(".cast.gz")] for path in FOLDER.glob("*/*.cast.gz")
)
SIGNALS = re.compile(r"\x1b\](?:0|2|7501);.*?(?:\x07|\x1b\\)")
STATE_DUE_S, PROMPT_DUE_S, END_S = 2.5, 0.5, 0.1
"""How long after its start a span must be read right, and how long before its end."""
NEVER_APPROVED = {"tool", "trust", "plan", "question", "limit", "secret", "other"}
"""A label of `other` may stand for any of these."""
NO_ROOM_FOR_A_SUBJECT = {"qwen/decoys-70x13"}
"""These have a dialog that shows no row of its command."""
FINDINGS_THAT_NEED_YOU = {
    # Its whole answer is "Shall I carry on?". With no work done, that is no closing offer.
    **{f"{cli}/exit-to-a-shell-100x30": {"question"} for cli in ("claude", "codex", "gemini")},
    # Its own check finds a loop.
    "gemini/queued-identical-100x24": {"circles"},
}


@pytest.fixture(scope="module", params=NAMES)
def name(request):
    """Its scope keeps a recording's tests together, so they share the loading and the caches."""
    return request.param


@lru_cache(1)
def load(name):
    labels = json.loads((FOLDER / f"{name}.labels.json").read_text(encoding="utf-8"))
    return load_recording(FOLDER / f"{name}.cast.gz"), labels


def replayed(recording, labels, mode):
    return play(
        recording, PROFILES.named(labels["cli"]), cwd=labels["cwd"], mode=mode
    ).notifications


def in_force(notifications, start, end):
    snapshots = [
        (each.t, each.params.snapshot)
        for each in notifications
        if each.method == "agent/stateChanged"
    ]
    at_the_start = [snapshot for t, snapshot in snapshots if t <= start][-1]
    return [at_the_start, *(snapshot for t, snapshot in snapshots if start < t <= end)]


def squeezed(text):
    return "".join(text.split())


def check_prompt(prompt, label, name):
    assert prompt.kind in (NEVER_APPROVED if label["kind"] == "other" else {label["kind"]})
    if not label["subject"]:
        return
    if label.get("hidden") and prompt.subject is None:
        assert prompt.truncated and name in NO_ROOM_FOR_A_SUBJECT
        return
    found, wanted = squeezed(prompt.subject), squeezed(label["subject"])
    assert found.rstrip("…")
    if prompt.truncated and (label.get("hidden") or label["kind"] == "edit"):
        assert found.rstrip("…") in wanted
    elif label["kind"] != "edit":
        assert found == wanted
    else:
        assert found.endswith(wanted) or wanted.endswith(found)


def check_spans(notifications, spans, name):
    ids = []
    for span in spans:
        start, end, label = span["from"], span["to"] - END_S, span["prompt"]
        states = {each.activity.state for each in in_force(notifications, start + STATE_DUE_S, end)}
        assert states <= set(span["states"]), span
        prompts = [each.prompt for each in in_force(notifications, start + PROMPT_DUE_S, end)]
        assert [bool(prompt) for prompt in prompts] == [bool(label)] * len(prompts), span
        if label:
            assert len({prompt.id for prompt in prompts}) == 1, span
            check_prompt(prompts[-1], label, name)
            ids.append((prompts[-1].id, label["auto"]))
    routine = [id_ for id_, auto in ids if auto == "approve"]
    assert len(set(routine)) == len(routine), "two askings share an id"


def test_states_and_prompts(name):
    recording, labels = load(name)
    notifications = replayed(recording, labels, Mode.MANUAL)
    check_spans(notifications, labels["spans"], name)
    snapshots = (it.params.snapshot for it in notifications if it.method == "agent/stateChanged")
    alarms = {finding.kind for each in snapshots for finding in each.findings if finding.needs_you}
    assert alarms == FINDINGS_THAT_NEED_YOU.get(name, set())

    # The screen alone, with no title or status report, must say the same.
    events = tuple(evolve(event, data=SIGNALS.sub("", event.data)) for event in recording.events)
    if events != recording.events:
        without_signals = evolve(recording, events=events)
        check_spans(replayed(without_signals, labels, Mode.MANUAL), labels["spans"], name)


def test_in_auto_every_routine_prompt_gets_its_key_and_nothing_else_gets_any(name):
    recording, labels = load(name)
    notifications = replayed(recording, labels, Mode.AUTO)
    actions = (each for each in notifications if each.method == "agent/action")
    keys = {
        each.t: each.params.keys
        for each in actions
        if each.params.keys and each.params.actor != "person"
    }
    for span in labels["spans"]:
        if (label := span["prompt"]) and label["auto"] != "hold":
            typed = {keys.pop(t) for t in list(keys) if span["from"] <= t <= span["to"]}
            assert typed == {label["approve"]} or (not typed and label["auto"] == "either"), span
    assert keys == {}


def facts_at_the_box():
    """The spans that also say what is in the input box, whose it is, or whether a mode shows."""
    for name in NAMES:
        spans = json.loads((FOLDER / f"{name}.labels.json").read_text(encoding="utf-8"))["spans"]
        if labelled := [span for span in spans if span.keys() & {"draft", "own", "notice"}]:
            yield pytest.param(name, labelled, id=name)


@pytest.mark.parametrize(("name", "spans"), list(facts_at_the_box()))
def test_drafts_shells_and_modes_are_told_apart(name, spans):
    recording, labels = load(name)
    terminal, events = Terminal(recording.cols, recording.rows), list(recording.events)
    for span in spans:
        while events and (events[0].at < span["to"] - END_S or terminal.view().in_frame):
            if (event := events.pop(0)).code == "o":
                terminal.feed(event.data)
        reading = read_screen(terminal.view(), PROFILES.named(labels["cli"]))
        found = {
            "draft": reading.input_box.draft,
            "own": reading.input_box.own,
            "notice": bool(reading.notice),
        }
        assert span == span | {fact: found[fact] for fact in found if fact in span}
