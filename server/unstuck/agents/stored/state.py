"""The one record of an agent, which the journal holds whole and `agents/*.json` holds in part."""

from __future__ import annotations

import json
from collections.abc import Mapping
from enum import StrEnum, auto
from functools import cache
from pathlib import Path
from typing import Any, get_args, get_type_hints

import attrs
from attrs import define, field, frozen
from cattrs.preconf.json import make_converter

from unstuck.adapters.base import Start
from unstuck.core.saved import SavedSession
from unstuck.parsing.convert import is_text_or_words
from unstuck.settings import Settings
from unstuck.shapes import Attention, Coverage, State
from unstuck.store.agent_list import StoredAgent
from unstuck.store.privacy import Withholding

VERSION = 1
"""A server that finds another version goes on from the stored files instead."""


class Listing(StrEnum):
    """Whether `agent/resume` can bring the agent back."""

    LISTED = auto()
    LEFT = auto()
    """The agent has ended for good, so it is listed only while it has tasks."""
    RAN_ONCE = auto()
    """Like LEFT, for a command that a resume would run again."""
    DELETED = auto()


@define
class Life:
    ending: bool = False
    """A person or the server is ending the agent."""
    retired: bool = False
    """The agent is being removed from the server, and must not be restarted."""
    restarting: bool = False


@frozen
class SavedRecords:
    listing: Listing
    withholding: Withholding
    moment: tuple[State, bool, str | None, Coverage] | None
    """What the timeline was last told."""


@frozen
class SavedConversation:
    is_heard: bool
    was_under_way: bool
    start: Start
    resumed: bool


@frozen
class InnerCli:
    """A known CLI that a shell or a script has started inside the agent."""

    pid: int
    profile: str
    cwd: str
    command: tuple[str, ...] = field(default=(), eq=False)


@frozen
class SavedAlert:
    need: tuple[Attention | None, str | None]
    told: bool
    findings: frozenset[str] = frozenset()


@frozen
class AgentState:
    entry: StoredAgent
    """Command, mode, conversation and queue. The agent list has the same, less the secrets."""
    settings: Settings
    session: SavedSession
    records: SavedRecords
    conversation: SavedConversation
    inner_cli: InnerCli | None
    alert: SavedAlert
    life: Life


def values_of(state: AgentState, before: Mapping[str, Any] | None = None) -> dict[str, object]:
    """The record in pieces, of which the journal appends those that differ from `before`."""
    values = attrs.asdict(state, recurse=False) | attrs.asdict(state.session, recurse=False)
    del values["session"]
    turns, written = state.session.turns, before["turns"] if before else ()
    # The last turn changes with each request to the model, and the others may fill a megabyte.
    is_amended = bool(turns and written) and turns[:-1] == written[:-1]
    pieces = {"turns": written, "lastTurn": turns[-1]} if is_amended else {"lastTurn": None}
    return values | pieces | {"stateVersion": VERSION}


def state_from(values: Mapping[str, Any]) -> AgentState | None:
    """None for another version's. Raises ValueError if this version's can't be read."""
    if values.get("stateVersion") != VERSION:
        return None
    try:
        if last := values.get("lastTurn"):
            values = {**values, "turns": [*values["turns"][:-1], last]}
        return _JSON.structure({**values, "session": values}, AgentState)
    except Exception as error:
        raise ValueError(f"an agent's state can't be read: {error!r}") from None


def dump(value: object) -> str:
    return json.dumps(_JSON.unstructure(value))


def load(data: object, shape: Any) -> Any:
    return _JSON.structure(data, shape)


def prepare_converters(*other_shapes: Any) -> None:
    """Those for saving, which the first agent would wait for. A takeover makes its own."""
    shapes = [AgentState, *other_shapes]
    for shape in shapes:
        # The converter of an optional or a tuple looks for those of its members only when it runs.
        members = get_type_hints(shape).values() if attrs.has(shape) else get_args(shape)
        shapes += [each for each in members if each not in (*shapes, ..., type(None))]
        _JSON.get_unstructure_hook(shape)


_JSON = make_converter(detailed_validation=False)
_JSON.register_unstructure_hook(Path, str)
# Without the cache, cattrs generates each function again whenever it meets a new collection type.
_JSON.register_unstructure_hook_factory(attrs.has, cache(_JSON.gen_unstructure_attrs_fromdict))
_JSON.register_structure_hook_func(
    is_text_or_words, lambda value, _: tuple(value) if isinstance(value, list) else value
)
