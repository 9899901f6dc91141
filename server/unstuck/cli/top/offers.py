"""Gives a key of `top` to each thing that the server offers for an agent."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from unstuck.cli.client.arguments import next_mode
from unstuck.cli.client.lookup import has_exited, id_of
from unstuck.cli.drawing.wording import offers_a_choice

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Prompt, PromptParams, Snapshot


class Offer(NamedTuple):
    key: str
    label: str
    method: str
    params: Mapping[str, object]
    caution: str | None = None
    """If set, the key must be pressed twice, and this says why."""
    asks_for: str | None = None
    """The param that the person types first."""


TICK, VIEW = "tick", "view"
"""In place of a method, for what `top` does by itself."""
_ANSWER_KEYS = {
    "agent/approve": "a",
    "agent/deny": "d",
    "agent/cancelCountdown": "c",
    "guard/allow": "A",
}
_STEP_KEYS = {"agent/recover": "r", "agent/markSeen": "s", "agent/kill": "x", "agent/remove": "x"}


def offers_for(
    agent: Snapshot, *, prompt_is_whole: bool, ticked: Collection[str] = ()
) -> Iterator[Offer]:
    own, prompt = id_of(agent), agent["prompt"]
    if prompt:
        yield from _answers(agent, prompt, prompt_is_whole, ticked)
    if prompt or agent["answer"]:
        yield Offer("v", "view", VIEW, own)
    steps = list(_offered(agent, _STEP_KEYS, own))
    if has_exited(agent) and all(step.key != "r" for step in steps):
        yield from _offered(agent, {"agent/restart": "r"}, own)
    yield from steps
    if not has_exited(agent):
        mode = next_mode(agent["approval"]["mode"])
        yield Offer("m", "mode", "agent/configure", {**own, "mode": mode})


def _offered(
    agent: Snapshot, keys: Mapping[str, str], params: Mapping[str, object]
) -> Iterator[Offer]:
    """What the server offers, of the methods that have one of these keys."""
    for each in agent["offers"]:
        if key := keys.get(each["method"]):
            yield Offer(key, each["brief"], each["method"], params, each["caution"])


def _answers(
    agent: Snapshot, prompt: Prompt, prompt_is_whole: bool, ticked: Collection[str]
) -> Iterator[Offer]:
    pending: PromptParams = {"agentId": agent["agentId"], "promptId": prompt["id"]}
    unseen = None if prompt_is_whole else "Part of it is not shown"
    caution = f"Held: {prompt['hold']}" if prompt["hold"] else unseen
    yield from _choices(prompt, pending, None if prompt["kind"] == "question" else caution, ticked)
    for offer in _offered(agent, _ANSWER_KEYS, pending):
        yield offer._replace(caution=offer.caution or unseen) if offer.key == "a" else offer
        if offer.key == "d" and prompt["canDenyWithMessage"]:
            yield offer._replace(key="D", label="deny, saying why", asks_for="message")


def _choices(
    prompt: Prompt, pending: PromptParams, caution: str | None, ticked: Collection[str]
) -> Iterator[Offer]:
    several, chosen = prompt["multiSelect"], {**pending, "optionIds": sorted(ticked)}
    for option in prompt["options"] if offers_a_choice(prompt) else ():
        key = option["id"]
        if key.isdigit() and len(key) == 1 and not option["takesText"]:
            pick = Offer(key, "pick", "agent/answer", {**pending, "optionIds": [key]}, caution)
            yield Offer(key, "tick", TICK, {}) if several else pick
    if ticked:
        yield Offer("s", "submit", "agent/answer", chosen)
    if prompt["acceptsText"]:
        yield Offer("t", "type an answer", "agent/answer", chosen, asks_for="text")
