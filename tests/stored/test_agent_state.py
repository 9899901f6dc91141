"""The state that a server leaves for the next, as version 1 wrote it."""

import json
from pathlib import Path

import pytest
from attrs import evolve

from unstuck.agents.stored.state import dump, state_from, values_of
from unstuck.shapes import Outcome
from unstuck.shapes.turns import Turn

SAVED = json.loads((Path(__file__).parent / "agent-state-1.json").read_text())


def assert_holds(new, old):
    """Fields may be added, but none may be lost or changed."""
    if isinstance(old, dict):
        for name, value in old.items():
            assert_holds(new[name], value)
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_holds(*pair)
    else:
        assert new == old


def test_it_opens_whole():
    values = values_of(state_from(SAVED))
    assert_holds({name: json.loads(dump(value)) for name, value in values.items()}, SAVED)


def test_a_change_to_the_last_turn_is_saved_without_the_others():
    state, values = state_from(SAVED), None
    first, second = (Turn(number, "Do it", None, 0, None, Outcome.RUNNING, 1) for number in (1, 2))
    ended = evolve(second, answer="Done", outcome=Outcome.DONE)
    for turns, written in [((), 0), ((first,), 1), ((first, second), 2), ((first, ended), 2)]:
        state = evolve(state, session=evolve(state.session, turns=turns))
        values = values_of(state, values)
        assert values["turns"] == (first, second)[:written]
        assert state_from({name: json.loads(dump(each)) for name, each in values.items()}) == state


def test_another_versions_is_not_read():
    assert state_from(SAVED | {"stateVersion": 2}) is None


def test_a_damaged_one_is_an_error():
    with pytest.raises(ValueError, match="state can't be read"):
        state_from(SAVED | {"prompts": 3})
