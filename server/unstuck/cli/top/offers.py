"""The keys of `top` for one agent: those of the server's offers, and a few of its own."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Snapshot, TextInput


class Binding(NamedTuple):
    key: str
    label: str
    method: str
    params: Mapping[str, object]
    caution: str | None = None
    """If set, the key must be pressed twice, and this says why."""
    text: TextInput | None = None
    planned: bool = False


TICK, VIEW = "tick", "view"
"""In place of a method, for what `top` does by itself."""


def bindings_for(
    agent: Snapshot, *, prompt_is_whole: bool, ticked: Collection[str] = ()
) -> Iterator[Binding]:
    prompt = agent["prompt"]
    for option in prompt["options"] if prompt and prompt["multiSelect"] else ():
        if len(option["id"]) == 1 and not option["takesText"]:
            yield Binding(option["id"], "tick", TICK, {})
    for offer in agent["offers"]:
        if not offer["key"] or (offer["id"] == "submit" and not ticked):
            continue
        params, caution = offer["params"], offer["caution"]
        if offer["id"] in ("submit", "answer"):
            params = {**params, "optionIds": sorted(ticked)}
        if offer["method"] == "agent/approve" and not prompt_is_whole:
            caution = caution or "Part of it is not shown"
        asks = (caution, offer["text"], offer["planned"])
        yield Binding(offer["key"], offer["brief"], offer["method"], params, *asks)
    yield Binding("v", "view", VIEW, {})
